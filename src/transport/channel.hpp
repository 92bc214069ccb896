#pragma once

#include "device/handle.hpp"
#include "device/strip.hpp"

#include <clfleet/shape.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::transport {

/// Negative tags are the channel's own.
using Tag = std::int64_t;

/// Throws Error unless `rank` is one of `ranks`.
void require_rank(Rank rank, int ranks);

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
    /// If set, host memory that also gets the bytes, packed, as they pass.
    std::byte* mirror = nullptr;
};

class Engine;
struct Transfer;
/// A transfer under way. A send is complete when its bytes may change and the peer can get them with no further help
/// from this rank; a receive, when they are in place.
using Request = std::shared_ptr<Transfer>;

/// Whether the request has completed or failed. Makes no progress. Any thread may call.
[[nodiscard]] bool is_done(const Request& request);
/// Of a request that is done: CL_SUCCESS, or the OpenCL status that is closest to its error.
[[nodiscard]] cl_int status_of(const Request& request);
/// Of a request that has failed.
[[nodiscard]] std::string error_of(const Request& request);
/// One that has already failed, so that the transfers that need it tell their peers.
[[nodiscard]] Request failed_request(const std::exception_ptr& error);

/// What else a transfer waits for.
struct Terms {
    /// These come first, and if one fails so does the transfer.
    std::vector<Request> needs;
    /// These come first, however they end.
    std::vector<Request> follows;
    /// A send completes only once its receive has been posted, however small it is.
    bool confirmed = false;
    /// If set, replaces the endpoint's strips once the requests that it needs have succeeded. It may throw.
    std::function<std::vector<device::Strip>()> late_strips;
};

/// Gets the status so far, and may return an event, already flushed, that its request then waits for. It runs on
/// whichever thread makes progress, so it must not block.
using Action = std::function<device::Event(cl_int status)>;

/// Moves bytes between the ranks of a private communicator. Any thread may call, but only one at a time makes
/// collective calls. Whatever waits makes progress on all transfers, and throws PeerError if a rank has abandoned the
/// channel or ended early, or Error if ranks make different calls.
class Channel {
public:
    /// Collective. Duplicates the communicator with this Fortran handle, or MPI_COMM_WORLD; starts MPI if nobody has.
    /// A wait that outlasts `patience` says on standard error whom it waits for; zero silences that.
    explicit Channel(std::optional<int> communicator = {}, std::chrono::seconds patience = std::chrono::seconds(10));
    /// Collective: finishes the pending transfers and waits for the other ranks. While unwinding, abandons the channel.
    /// MPI_Finalize does the same for a channel that outlives it.
    ~Channel();

    [[nodiscard]] Rank rank() const;
    [[nodiscard]] int size() const;
    /// Throws Error if there is no such rank.
    void require_rank(Rank peer) const { transport::require_rank(peer, size()); }
    /// This rank's position among the ranks of its host, and their number.
    [[nodiscard]] int host_rank() const { return host_rank_; }
    [[nodiscard]] int host_size() const { return host_size_; }
    /// The lowest rank on the same host as `peer`.
    [[nodiscard]] Rank host_of(Rank peer) const { return host_of_.at(peer); }
    [[nodiscard]] const std::string& host_name() const { return host_name_; }

    /// Starts a transfer of any size and returns at once. `peer` may be this rank. Transfers match in call order for
    /// each peer and tag. The bytes must stay alive and otherwise untouched until the request completes. Any send
    /// may wait for its receive, and both must be posted within the same `note_call`. A transfer that fails at one end
    /// fails at the other, unless that end is already complete. Throws Error if there is no such rank.
    [[nodiscard]] Request send(Rank peer, Tag tag, Endpoint from, const Terms& terms = {});
    [[nodiscard]] Request receive(Rank peer, Tag tag, Endpoint to, const Terms& terms = {});
    [[nodiscard]] Request send(Rank peer, Tag tag, std::span<const std::byte> bytes);
    [[nodiscard]] Request receive(Rank peer, Tag tag, std::span<std::byte> bytes);
    /// Blocks until all are complete. If it throws, none of them touches its bytes any more.
    void wait(std::span<const Request> requests);
    /// Makes progress until `finished`, which must not call the channel, is true. Throws no transfer's error.
    void wait_until(const std::function<bool()>& finished);

    /// A request that moves nothing: it waits for the events and the terms, and then runs `action`, if there is one.
    [[nodiscard]] Request then(std::vector<device::Event> after, const Terms& terms, Action action = {});
    /// Has a thread make progress whenever requests are pending and no caller waits. Call it after starting requests
    /// that are left to themselves. The program's own MPI calls meanwhile need MPI_THREAD_MULTIPLE.
    void continue_in_background();
    /// Whether no request is pending.
    [[nodiscard]] bool is_idle() const;
    /// Waits for all pending requests, and declares that this rank has posted every transfer that the others post
    /// before their matching `flush`: those without a partner fail. Does not wait for the other ranks.
    void flush();
    /// Frees the counters of a tag that neither end will use again.
    void retire(Tag tag);

    /// Collective and blocking, like the next four. `all` takes `size()` times `mine`, in rank order.
    void allgather(std::span<const std::byte> mine, std::span<std::byte> all);
    /// For sizes that differ between ranks.
    [[nodiscard]] std::vector<std::string> allgather(std::string_view mine);
    /// In place, for sizes that all ranks know: rank r's bytes lie from `all + offsets[r]` to `all + offsets[r + 1]`.
    void allgather(std::byte* all, std::span<const std::size_t> offsets);
    /// Of any size, which all ranks know.
    void broadcast(std::span<std::byte> bytes, Rank root);
    void barrier();

    /// Replaces the constructor's. Local.
    void set_patience(std::chrono::seconds patience);
    /// Records the collective call that this rank is entering, so that ranks that make different calls get an error
    /// naming both. `details` hashes what else must agree. Costs a few nanoseconds. Local.
    void note_call(std::string_view name, std::uint64_t details = 0);
    /// See Fleet::abandon.
    [[nodiscard]] bool abandon(const std::exception& error) noexcept;

private:
    void meet_host();
    void share_memory(const std::string& window_name);

    std::unique_ptr<Engine> engine_;
    std::string host_name_;
    std::vector<Rank> host_of_;
    int host_rank_ = 0;
    int host_size_ = 1;
};

} // namespace clfleet::transport
