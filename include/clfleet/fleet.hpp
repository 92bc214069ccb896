#pragma once

#include <clfleet/array.hpp>
#include <clfleet/device_info.hpp>
#include <clfleet/kernel.hpp>
#include <clfleet/settings.hpp>

#include <filesystem>
#include <functional>
#include <locale>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet {

namespace runtime {
class FleetState;
}

/// An MPI communicator by its Fortran handle, so that this header needs no MPI. <clfleet/mpi.hpp> makes one.
struct Communicator {
    int handle;
};

/// What this rank's launches have cost so far.
struct Statistics {
    std::uint64_t launches = 0;
    /// Sent from this rank's devices to other devices, here or elsewhere. Checks are not counted.
    std::uint64_t bytes_moved = 0;
    /// The most that this rank's devices have held at once, summed over them.
    std::uint64_t peak_device_bytes = 0;
};

/// Every device of every rank. All ranks make the same calls in the same order, from one thread at a time; calls are
/// collective unless marked local, and throw Error. Copies share the fleet, and its arrays and kernels keep it alive.
class Fleet {
public:
    /// On all ranks of the job; starts MPI if nobody has.
    Fleet();
    explicit Fleet(const Settings& settings);
    /// On a duplicate of the caller's communicator.
    explicit Fleet(Communicator ranks, const Settings& settings = Settings::from_environment());

    /// Local, like the next four.
    [[nodiscard]] Rank rank() const;
    [[nodiscard]] int ranks() const;
    [[nodiscard]] int device_count() const;
    /// Such as "2 x NVIDIA H100 80GB HBM3 on 2 ranks".
    [[nodiscard]] std::string description() const;
    [[nodiscard]] Statistics statistics() const;
    /// What every rank sees and uses.
    [[nodiscard]] std::vector<RankInfo> survey() const;

    /// An array of zeros. Device memory is taken when it is first used.
    [[nodiscard]] AnyArray array(ElementType type, const Shape& shape) const;
    template <class T>
    [[nodiscard]] Array<T> array(const Shape& shape) const {
        return Array<T>(array(element_type_of<T>(), shape));
    }
    /// A 1-D array of values that every rank holds.
    template <class T>
    [[nodiscard]] Array<T> array_of(const std::vector<T>& values) const {
        Array<T> result = array<T>(Shape(values.size()));
        result.assign(values);
        return result;
    }

    /// Reads a .npy file, each rank its own rows.
    [[nodiscard]] AnyArray load(const std::filesystem::path& file) const;
    /// The same, refusing a file of another type.
    [[nodiscard]] AnyArray load(const std::filesystem::path& file, ElementType type) const;
    template <class T>
    [[nodiscard]] Array<T> load(const std::filesystem::path& file) const {
        return Array<T>(load(file, element_type_of<T>()));
    }

    /// Builds OpenCL C for every device. `options` are the OpenCL compiler's, such as "-D N=4 -I include".
    [[nodiscard]] Program compile(std::string_view source, std::string_view options = {}) const;
    [[nodiscard]] Program compile_file(const std::filesystem::path& file, std::string_view options = {}) const;

    /// Waits until every device of every rank has done all that was asked of it.
    void finish() const;
    /// Writes the values and a newline to standard output, on rank 0 only. Local.
    template <class... Values>
    void print(const Values&... values) const {
        std::ostringstream line;
        line.imbue(std::locale::classic());
        (line << ... << values);
        print_line(line.str());
    }

    /// Runs `work`, which makes no collective call, on every rank. If it throws on any, all throw an Error with the
    /// message of the lowest such rank.
    void together(const std::function<void()>& work) const;
    /// Every rank's `bytes`, in rank order. Their sizes may differ.
    [[nodiscard]] std::vector<std::string> allgather(std::string_view bytes) const;
    /// Rank `from`'s `bytes`, on every rank.
    [[nodiscard]] std::string broadcast(std::string_view bytes, Rank from = 0) const;
    /// Gives up after an error: the other ranks throw PeerError from their next wait. Returns within seconds, true on
    /// the one rank that should report `error`. Local; no collective call may follow.
    [[nodiscard]] bool abandon(const std::exception& error) const noexcept;

    /// For the library's own layers.
    [[nodiscard]] const std::shared_ptr<runtime::FleetState>& state() const { return state_; }

private:
    void print_line(std::string_view line) const;

    std::shared_ptr<runtime::FleetState> state_;
};

} // namespace clfleet
