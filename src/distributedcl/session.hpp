#pragma once

#include "device/status.hpp"
#include "transport/channel.hpp"

#include <distributedCL.h>

#include <map>
#include <mutex>
#include <set>

namespace distCL::detail {

namespace device = clfleet::device;
namespace transport = clfleet::transport;
using clfleet::Error;
using clfleet::Rank;
using transport::Request;
using transport::Tag;

/// What all distributedCL objects of a process share, from the first Init to the last Finalize.
class Session {
public:
    /// The tag of copies and fills. Barriers have greater ones.
    static constexpr Tag copy_tag = 0;

    /// Collective if there is none yet.
    [[nodiscard]] static std::shared_ptr<Session> open();
    /// Null if there is none.
    [[nodiscard]] static std::shared_ptr<Session> current();

    [[nodiscard]] transport::Channel& channel() { return channel_; }

    /// The ranks in order and once each; all of them for an empty list. Throws Error if one does not exist.
    [[nodiscard]] std::vector<Rank> resolve(const init_list& ranks) const;
    /// How many barriers with these members and this tag came before.
    [[nodiscard]] std::uint64_t count_barrier(const std::vector<Rank>& members, long long tag);

    /// Those that exist, since only they know of the transfers that went straight to a driver.
    [[nodiscard]] std::set<Barrier*>& barriers() { return barriers_; }

    /// A private queue on the same device. It holds only commands that can run at once, so none holds up another.
    [[nodiscard]] device::Queue copy_queue(cl_command_queue like, Direction direction);
    /// The request that opens the queue's latest gate, if that is still shut. Any thread.
    [[nodiscard]] Request last_gate(cl_command_queue queue);
    void add_gate(cl_command_queue queue, const Request& opener);

    /// Prints the first failure of the session, since a code alone cannot say which rank failed or why. Any thread.
    void explain(std::span<const Request> requests);
    /// Keeps a failure that no event reports, for the next call that waits on the queue. Any thread.
    void defer_failure(const device::Queue& queue, cl_int status);
    [[nodiscard]] cl_int take_failure(cl_command_queue queue);

private:
    std::map<std::pair<std::vector<Rank>, long long>, std::uint64_t> barrier_counts_;
    std::set<Barrier*> barriers_;
    std::map<std::tuple<cl_context, cl_device_id, Direction>, device::Queue> copy_queues_;

    std::mutex mutex_;
    std::map<cl_command_queue, Request> gates_;
    /// The handle keeps the queue's address from being reused.
    std::map<cl_command_queue, std::pair<device::Queue, cl_int>> failures_;
    bool explained_ = false;

    // Last, since ending it runs actions that use the rest. Programs sleep on purpose, so it is patient.
    transport::Channel channel_;
};

} // namespace distCL::detail
