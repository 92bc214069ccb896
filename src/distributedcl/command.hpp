#pragma once

#include "distributedcl/barrier.hpp"

namespace distCL::detail {

/// This rank's part in one call across ranks.
///
/// Its copies run on a private queue, between a marker and a gate (a user event) in the program's queue. So the call
/// keeps its place there and holds up no other queue. A gate always opens: drivers may lose a whole context to a failed
/// command. An OpenCL error in this rank's arguments becomes the call's result and fails its transfers, which tells
/// the peers.
class Command {
public:
    using Enqueue = std::function<cl_int(cl_command_queue, cl_event*)>;

    /// If `waits`, `finish` waits for the call's requests. `context` serves for events if the queue is not used.
    Command(Session& session, const Route& route, bool waits, cl_context context = nullptr);

    /// Whether the call waits and nothing else is pending, so that it can hold up nothing.
    [[nodiscard]] bool is_alone() const { return alone_; }

    /// Host memory, after the wait list.
    [[nodiscard]] Side on_host(std::byte* data, Strips strips) const;
    /// The region to send from, at this call's place in the queue.
    [[nodiscard]] Side read(const RegionMaker& make);
    /// Receives into the region at this call's place in the queue, joined with `more`.
    [[nodiscard]] Request write(Rank peer, Tag tag, const RegionMaker& make, const Side& more = {});
    /// Runs a command at this call's place in the queue, after the requests. It must not refer to the caller's memory.
    [[nodiscard]] Request run(const std::vector<Request>& needs, Enqueue enqueue);
    /// Runs `check`; an OpenClError from it fails all that the call starts afterwards.
    void require(const std::function<void()>& check);

    /// Makes the request part of the call, and so do `write` and `run`.
    Request send(Rank peer, Tag tag, const Side& from);
    Request receive(Rank peer, Tag tag, const Side& to);
    /// Keeps something alive until the call's requests are done.
    void keep(std::shared_ptr<void> object) { kept_.push_back(std::move(object)); }

    /// Holds later commands of the queue until the requests are done. Unless `reported` by an event, their failure
    /// goes to the next call that waits on the queue.
    void hold_queue(const std::vector<Request>& requests, bool reported);
    /// Fills the event, if the program wants it, with the outcome of the terms.
    void signal(distCL_event* event, const transport::Terms& terms);
    [[nodiscard]] cl_int finish();

private:
    /// Like `require`, but the transfers between host memories go on.
    void attempt(const std::function<void()>& check);
    void enter_queue(Direction direction, std::size_t size);
    /// The buffer that the transfer of a region uses.
    [[nodiscard]] cl_mem open(const DeviceRegion& region, Direction direction);
    [[nodiscard]] Side in_queue(cl_mem buffer, Strips strips) const;
    [[nodiscard]] cl_mem scratch(std::size_t size);
    [[nodiscard]] device::Event user_event();

    Session& session_;
    cl_command_queue queue_;
    cl_context context_;
    bool waits_;
    bool alone_;
    std::vector<device::Event> wait_list_;

    /// Set once the call has its place in the program's queue.
    device::Queue copy_queue_;
    device::Event marker_;
    Request earlier_gate_;

    Request failure_;
    bool fails_on_host_ = false;
    std::vector<Request> requests_;
    std::vector<std::shared_ptr<void>> kept_;
};

/// Has `side` wait for what `more` does, and take its late strips. If `more` is one range of host memory, the transfer
/// fills that too.
void join(Side& side, const Side& more);

} // namespace distCL::detail
