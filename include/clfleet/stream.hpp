#pragma once

#include <clfleet/host_array.hpp>
#include <clfleet/kernel.hpp>

#include <functional>
#include <string>
#include <vector>

namespace clfleet {

/// A HostUse, or whatever makes an Argument. What it refers to must outlive the call.
struct StreamArgument {
    StreamArgument(const HostUse& declared) : host(&declared) {}
    template <class T>
    requires std::constructible_from<Argument, const T&> StreamArgument(const T& argument) : other(argument) {}

    const HostUse* host = nullptr;
    Argument other = nullptr;
};

/// What a stream did. It is the same on all ranks.
struct StreamReport {
    struct Device {
        Rank rank = 0;
        /// As in DeviceInfo.
        int index = 0;
        std::string name;
        Index chunks = 0;
        /// Of the chunks' windows: what the kernel reads plus what it writes.
        std::uint64_t bytes = 0;
        /// For how long it had chunks in hand.
        double seconds = 0;
    };

    /// Indices of the split dimension in each chunk but the last.
    Index chunk = 0;
    /// Every device of the fleet, in rank order.
    std::vector<Device> devices;
};

/// How a Stream runs. Its functions describe the fields.
struct StreamOptions {
    std::optional<Index> chunk;
    Rank results_on = everyone;
    std::function<void(double)> progress;
};

/// A launch whose arrays stay in host memory or in files, and pass through the devices in chunks of its split
/// dimension:
///
///     Stream(add.over(n))(in(a, own), in(b, own), out(c, own));
///
/// Every rank passes the same values and files, and takes a share of the chunks.
class Stream {
public:
    explicit Stream(Launch launch) : launch_(std::move(launch)) {}

    /// Indices in a chunk, in place of the library's choice; rounded up to whole work-groups. Local, like the next two.
    [[nodiscard]] Stream chunk(Index indices) const;
    /// Only this rank's host memory gets all that is written. The others' holds some of it. Reductions reach all.
    [[nodiscard]] Stream results_on(Rank rank) const;
    /// Has the calling thread tell `show`, which makes no collective call, what part of the whole is done, from 0 to 1.
    [[nodiscard]] Stream progress(std::function<void(double)> show) const;

    /// Takes the arguments of a Launch, and a HostUse for any array. An Array among them passes through the host memory
    /// of every rank, so it should be small. Returns when the results are in place. Collective. Throws Error, on all
    /// ranks, for what a Launch would, for bare and scattered arrays, and if a file fails: then old files are whole,
    /// and host memory may be partly written.
    template <class... Arguments>
    StreamReport operator()(const Arguments&... arguments) const {
        return run(std::array<StreamArgument, sizeof...(Arguments)>{StreamArgument(arguments)...});
    }
    /// The same, for arguments that are known only at run time.
    StreamReport run(std::span<const StreamArgument> arguments) const;

private:
    Launch launch_;
    StreamOptions options_;
};

} // namespace clfleet
