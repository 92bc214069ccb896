#pragma once

#include "device/handle.hpp"
#include "device/strip.hpp"

#include <clfleet/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::transport {

using Tag = std::int64_t;

/// Where the bytes of a transfer lie. The two ends need the same total, not the same strips.
struct Endpoint {
    /// If set, the strips are host memory at this address, and `buffer` and `queue` are not used.
    std::byte* host = nullptr;
    cl_mem buffer = nullptr;
    /// An in-order queue for the copies.
    cl_command_queue queue = nullptr;
    std::vector<device::Strip> strips;
    /// The bytes are not touched until these, already flushed, have completed.
    std::vector<device::Event> after;
};

class Transfer;
/// A transfer under way. A send is complete when its bytes may change and the peer can get them with no further help
/// from this rank; a receive, when they are in place.
using Request = std::shared_ptr<Transfer>;

/// Moves bytes between the ranks of a private communicator. One thread at a time may call. Whatever waits makes
/// progress on all transfers, and throws PeerError if a rank has abandoned the channel or Error if ranks make different
/// calls.
class Channel {
public:
    /// Collective. Duplicates the communicator with this Fortran handle, or MPI_COMM_WORLD; starts MPI if nobody has.
    explicit Channel(std::optional<int> communicator = {});
    /// While unwinding, abandons the channel.
    ~Channel();

    [[nodiscard]] Rank rank() const;
    [[nodiscard]] int size() const;
    /// This rank's position among the ranks of its host, and their number.
    [[nodiscard]] int host_rank() const;
    [[nodiscard]] int host_size() const;
    /// The lowest rank on the same host as `peer`.
    [[nodiscard]] Rank host_of(Rank peer) const;
    [[nodiscard]] const std::string& host_name() const;

    /// Starts a transfer of any size and returns at once. `peer` may be this rank. Transfers match in call order for
    /// each peer and tag. The bytes must stay alive and otherwise untouched until the request completes.
    [[nodiscard]] Request send(Rank peer, Tag tag, Endpoint from);
    [[nodiscard]] Request receive(Rank peer, Tag tag, Endpoint to);
    [[nodiscard]] Request send(Rank peer, Tag tag, std::span<const std::byte> bytes);
    [[nodiscard]] Request receive(Rank peer, Tag tag, std::span<std::byte> bytes);
    /// Blocks until all are complete. If it throws, none of them touches its bytes any more.
    void wait(std::span<const Request> requests);

    /// Collective and blocking, like the next three. `all` takes `size()` times `mine`, in rank order.
    void allgather(std::span<const std::byte> mine, std::span<std::byte> all);
    /// For sizes that differ between ranks.
    [[nodiscard]] std::vector<std::string> allgather(std::string_view mine);
    /// Of any size, which all ranks know.
    void broadcast(std::span<std::byte> bytes, Rank root);
    void barrier();

    /// Records the collective call that this rank is entering, so that ranks that make different calls get an error
    /// naming both. `details` hashes what else must agree. Costs a few nanoseconds. Local.
    void note_call(std::string_view name, std::uint64_t details = 0);
    /// See Fleet::abandon.
    [[nodiscard]] bool abandon(const std::exception& error) noexcept;

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace clfleet::transport
