#include "kernel/check/workbench.hpp"

namespace clfleet::kernel {

Workbench::Workbench(device::Device& device) : device_(device), queue_(device.make_queue(CL_QUEUE_PROFILING_ENABLE)) {}

Interval Workbench::span_for(const ScratchRequest& request) const {
    const std::uint64_t bytes = request.array_size * request.type.size;
    // Other processes may be using the device too.
    const bool fits =
        bytes <= device_.info().largest_buffer && device_.allocated() + bytes <= device_.info().memory / 2;
    if (bytes <= small_array_bytes || (fits && (request.thorough || bytes <= modest_array_bytes)))
        return {0, request.array_size};
    return {request.from_start ? 0 : request.nearby.first, request.nearby.last};
}

} // namespace clfleet::kernel
