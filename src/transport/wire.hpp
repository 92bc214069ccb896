#pragma once

#include "transport/message.hpp"

#include <mpi.h>

#include <array>
#include <deque>
#include <functional>
#include <list>

namespace clfleet::transport {

/// Carries messages over a private communicator, in order for each pair of ranks. Nothing here blocks, and MPI sees
/// only memory that the wire owns. Call with the session's lock held. Throws Error if MPI fails.
class Wire {
public:
    /// Provides the memory for a payload that is too large to come with its header.
    using Provider = std::function<Stage(const Message&)>;
    /// Reduced over all ranks to the minimum of each element.
    using Ballot = std::array<std::int64_t, 3>;

    /// Collective: starts duplicating the communicator with this Fortran handle, or MPI_COMM_WORLD.
    explicit Wire(std::optional<int> communicator);
    Wire(const Wire&) = delete;
    Wire& operator=(const Wire&) = delete;
    /// Poll this before all else.
    [[nodiscard]] bool is_open();

    [[nodiscard]] Rank rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }

    /// Sets `header.size` unless the payload is in the shared window. The result expires once MPI has done with the
    /// message; on this rank, once the payload has been dropped.
    std::weak_ptr<void> send(Message message);
    /// The next message that has wholly arrived, if any.
    [[nodiscard]] std::optional<Message> receive(const Provider& provide);
    [[nodiscard]] bool is_sending() const { return !outgoing_.empty() || !looped_.empty(); }

    /// Collective. Poll, and keep receiving, until it gives the reduced ballot: then no message is left in MPI, and
    /// the communicator is freed. Sends are dropped once all ranks have come. Destroy the wire only after this.
    [[nodiscard]] std::optional<Ballot> leave(const Ballot& mine);

private:
    struct Parcel {
        Message message;
        /// The header and a small payload, as MPI sends them.
        Stage envelope;
        std::vector<MPI_Request> requests;
    };
    enum class Phase { opening, open, gathering, counting, draining };

    void listen();
    [[nodiscard]] std::optional<Parcel> take_envelope(const Provider& provide);
    [[nodiscard]] std::optional<Message> take_completed();

    MPI_Comm communicator_ = MPI_COMM_NULL;
    Rank rank_ = 0;
    int size_ = 0;
    Phase phase_ = Phase::opening;
    std::vector<MPI_Request> collective_;

    Stage inbox_;
    MPI_Request listener_ = MPI_REQUEST_NULL;
    std::deque<Message> looped_;
    std::list<std::shared_ptr<Parcel>> outgoing_;
    /// Messages whose payload is still coming, and those from the same ranks behind them.
    std::list<Parcel> incoming_;

    std::vector<std::int64_t> sent_;
    std::int64_t received_ = 0;
    std::int64_t expected_ = 0;
    Ballot ballot_{};
};

} // namespace clfleet::transport
