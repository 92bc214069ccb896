#include "device/wait.hpp"

#include "device/status.hpp"

#include <algorithm>
#include <thread>

namespace clfleet::device {

using namespace std::chrono_literals;

void Backoff::pause() const {
    // The shortest sleep takes some 60 µs, so sleeping pays only once the wait is several times that.
    const Clock::duration so_far = waited();
    if (so_far < 500us)
        std::this_thread::yield();
    else
        std::this_thread::sleep_for(std::min<Clock::duration>(so_far / 64, 2ms));
}

bool is_complete(cl_event event, std::string_view where) {
    cl_int state = CL_QUEUED;
    check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr), "clGetEventInfo",
          where);
    check(std::min(state, CL_SUCCESS), "a kernel or copy", where);
    return state == CL_COMPLETE;
}

Event mark(cl_command_queue queue, std::string_view where) {
    Event event;
    check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, event.out()), "clEnqueueMarkerWithWaitList", where);
    check(clFlush(queue), "clFlush", where);
    return event;
}

} // namespace clfleet::device
