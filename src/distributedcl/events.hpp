#pragma once

#include "distributedcl/session.hpp"

namespace distCL::detail {

/// The events of a wait list's groups. A null list is empty.
[[nodiscard]] std::vector<cl_event> flatten(cl_uint count, const distCL_event* groups);

/// References to the events, whose queues are flushed so that polling them ends. Throws OpenClError.
[[nodiscard]] std::vector<device::Event> submit(std::span<const cl_event> events);

[[nodiscard]] distCL_event group_of(device::Event event);

/// CL_COMPLETE, a positive state on the way there, or a negative error.
[[nodiscard]] cl_int state_of(cl_event event);

/// Throws OpenClError.
[[nodiscard]] bool is_in_order(cl_command_queue queue);

/// Some drivers neither run nor fail a command whose wait list has already failed, so look before enqueuing one.
[[nodiscard]] bool has_failed(std::span<const cl_event> events);
inline constexpr cl_int failed_wait = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

/// Waits without keeping a core busy while transfers are pending. `session` may be null.
[[nodiscard]] cl_int wait_for(Session* session, std::span<const cl_event> events);

/// The result of the first of the requests, which are all done, that failed.
[[nodiscard]] cl_int first_failure(std::span<const Request> requests);

/// Waits for the requests, explains a failure and returns it.
cl_int settle(Session& session, std::span<const Request> requests);

/// Sets a user event's status. Whatever waits for it would wait for ever, so a driver that lacks resources is asked
/// again for a second. Throws OpenClError after that.
void end_user_event(const device::Event& event, cl_int status);

/// Gives a user event, which may be null, the outcome of the terms once they are met.
Request complete_after(Session& session, const transport::Terms& terms, const device::Event& event);

} // namespace distCL::detail
