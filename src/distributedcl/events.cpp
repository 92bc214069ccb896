#include "distributedcl/events.hpp"

#include "device/wait.hpp"

namespace distCL::detail {

std::vector<cl_event> flatten(cl_uint count, const distCL_event* groups) {
    std::vector<cl_event> events;
    for (const distCL_event& group : std::span(groups, groups ? count : 0))
        for (const std::shared_ptr<cl_event>& event : std::span(group.events, group.size))
            if (event && *event)
                events.push_back(*event);
    return events;
}

std::vector<device::Event> submit(std::span<const cl_event> events) {
    std::vector<device::Event> submitted;
    for (cl_event event : events) {
        if (state_of(event) == CL_QUEUED)
            if (auto* queue = device::query<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))
                device::check(clFlush(queue), "clFlush");
        submitted.push_back(device::Event::share(event));
    }
    return submitted;
}

distCL_event group_of(device::Event event) {
    struct Owner {
        cl_event handle;
        device::Event reference;
    };
    const auto owner = std::make_shared<Owner>(Owner{event.get(), std::move(event)});
    return distCL_event(std::shared_ptr<cl_event>(owner, &owner->handle));
}

cl_int state_of(cl_event event) {
    cl_int state = CL_COMPLETE;
    const cl_int status = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    return status == CL_SUCCESS ? state : status;
}

bool is_in_order(cl_command_queue queue) {
    return !(device::query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

bool has_failed(std::span<const cl_event> events) {
    return std::ranges::any_of(events, [](cl_event event) { return state_of(event) < 0; });
}

cl_int wait_for(Session* session, std::span<const cl_event> events) try {
    const std::vector<device::Event> submitted = submit(events);
    cl_int result = CL_SUCCESS;
    // One at a time, since they may belong to different contexts.
    for (cl_event event : events) {
        if (session && !session->channel().is_idle())
            session->channel().wait_until([&] { return state_of(event) <= CL_COMPLETE; });
        else if (state_of(event) > CL_COMPLETE)
            clWaitForEvents(1, &event);
        if (state_of(event) != CL_COMPLETE)
            result = failed_wait;
    }
    return result;
} catch (const device::OpenClError& error) {
    return error.status();
}

cl_int first_failure(std::span<const Request> requests) {
    const auto failed = std::ranges::find_if(requests, transport::status_of);
    return failed == requests.end() ? CL_SUCCESS : transport::status_of(*failed);
}

cl_int settle(Session& session, std::span<const Request> requests) {
    session.channel().wait_until([&] { return std::ranges::all_of(requests, transport::is_done); });
    session.explain(requests);
    return first_failure(requests);
}

void end_user_event(const device::Event& event, cl_int status) {
    for (const device::Backoff backoff;; backoff.pause()) {
        const cl_int result = clSetUserEventStatus(event.get(), status);
        if (result != CL_OUT_OF_HOST_MEMORY && result != CL_OUT_OF_RESOURCES)
            return;
        if (backoff.waited() > std::chrono::seconds(1))
            device::check(result, "clSetUserEventStatus");
    }
}

Request complete_after(Session& session, const transport::Terms& terms, const device::Event& event) {
    return session.channel().then({}, terms, [&session, parts = terms.needs, event](cl_int status) {
        session.explain(parts);
        if (event)
            end_user_event(event, status);
        return device::Event();
    });
}

} // namespace distCL::detail
