// Every cl* call goes through the loader's table. Tracing swaps some entries, so it sees the commands of every layer,
// of other libraries and of the user, and no caller pays anything while it is off.
#include "trace/commands.hpp"

#include <entries.h>

#include <functional>
#include <numeric>
#include <tuple>

namespace clfleet::trace {
namespace {

Commands* commands = nullptr;
void (*announce_driver)() = nullptr;

/// What the calls of `Function` reached before.
template <auto Function>
decltype(Function) real = nullptr;

template <auto Function>
void replace(const char* name, decltype(Function) hook) {
    real<Function> =
        reinterpret_cast<decltype(Function)>(clfleet_replace_entry(name, reinterpret_cast<clfleet_function>(hook)));
}

std::uint64_t volume(std::size_t size, cl_uint /*dimensions*/) {
    return size;
}

std::uint64_t volume(const std::size_t* extents, cl_uint dimensions) {
    if (!extents || dimensions > 3) // the driver will refuse it
        return 0;
    return std::accumulate(extents, extents + dimensions, std::uint64_t{1}, std::multiplies());
}

/// An enqueue call takes its queue first and its event last. Its size is its argument number `Size`.
template <auto Function, Kind What, std::size_t Size, class... Arguments>
cl_int CL_API_CALL watched(Arguments... each) {
    std::tuple arguments(each...);
    cl_event*& event = std::get<sizeof...(each) - 1>(arguments);
    Commands::Description description{What};
    if constexpr (What == Kind::kernel) {
        description.size = volume(std::get<Size>(arguments), std::get<2>(arguments));
        description.kernel = std::get<1>(arguments);
    } else {
        description.size = volume(std::get<Size>(arguments), 3);
        description.name = What == Kind::upload ? "upload" : What == Kind::download ? "download" : "copy or fill";
    }
    return commands->watch(std::get<0>(arguments), description, event, [&](cl_event* wanted) {
        event = wanted;
        return std::apply(real<Function>, arguments);
    });
}

template <auto Function, Kind What, std::size_t Size>
void watch(const char* name) {
    replace<Function>(name, watched<Function, What, Size>);
}

cl_command_queue added(cl_command_queue queue, cl_context context, cl_device_id device) {
    static std::once_flag announced;
    if (queue) {
        std::call_once(announced, announce_driver);
        commands->add_queue(queue, context, device);
    }
    return queue;
}

cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                          cl_command_queue_properties properties, cl_int* status) {
    return added(real<clCreateCommandQueue>(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status), context,
                 device);
}

/// Its list holds pairs of a key and a value, then a zero.
cl_command_queue CL_API_CALL create_queue_with(cl_context context, cl_device_id device, const cl_ulong* properties,
                                               cl_int* status) {
    std::vector<cl_ulong> list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    for (; properties && properties[0] != 0; properties += 2) {
        if (properties[0] == CL_QUEUE_PROPERTIES)
            list[1] |= properties[1];
        else
            list.insert(list.end(), properties, properties + 2);
    }
    list.push_back(0);
    return added(real<clCreateCommandQueueWithProperties>(context, device, list.data(), status), context, device);
}

/// Its handle may come back as another kernel's.
cl_int CL_API_CALL release_kernel(cl_kernel kernel) {
    commands->forget_kernel(kernel);
    return real<clReleaseKernel>(kernel);
}

} // namespace

void hook_opencl(Commands& watcher, void (*on_first_queue)()) {
    commands = &watcher;
    announce_driver = on_first_queue;
    replace<clReleaseKernel>("clReleaseKernel", release_kernel);
    watch<clEnqueueNDRangeKernel, Kind::kernel, 4>("clEnqueueNDRangeKernel");
    watch<clEnqueueWriteBuffer, Kind::upload, 4>("clEnqueueWriteBuffer");
    watch<clEnqueueWriteBufferRect, Kind::upload, 5>("clEnqueueWriteBufferRect");
    watch<clEnqueueReadBuffer, Kind::download, 4>("clEnqueueReadBuffer");
    watch<clEnqueueReadBufferRect, Kind::download, 5>("clEnqueueReadBufferRect");
    watch<clEnqueueCopyBuffer, Kind::device_copy, 5>("clEnqueueCopyBuffer");
    watch<clEnqueueCopyBufferRect, Kind::device_copy, 5>("clEnqueueCopyBufferRect");
    watch<clEnqueueFillBuffer, Kind::device_copy, 5>("clEnqueueFillBuffer");
    replace<clCreateCommandQueue>("clCreateCommandQueue", create_queue);
    replace<clCreateCommandQueueWithProperties>("clCreateCommandQueueWithProperties", create_queue_with);
}

} // namespace clfleet::trace
