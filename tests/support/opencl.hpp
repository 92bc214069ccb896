#pragma once

#include "device/discovery.hpp"
#include "device/handle.hpp"
#include "device/status.hpp"

#include <algorithm>
#include <vector>

namespace clfleet::test {

/// A context and a queue on this host's first GPU, or else its first device, for tests below the runtime.
struct OpenCl {
    cl_device_id id = nullptr;
    device::Context context;
    device::Queue queue;

    OpenCl() {
        const std::vector<device::Found> found = device::discover();
        const auto gpu = std::ranges::find(found, DeviceKind::gpu, [](const auto& one) { return one.info.kind; });
        id = (gpu == found.end() ? found.at(0) : *gpu).id;
        context = device::Context(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr));
        queue = make_queue();
    }

    [[nodiscard]] device::Queue make_queue(cl_command_queue_properties properties = 0) const {
        return device::Queue(clCreateCommandQueue(context.get(), id, properties, nullptr));
    }

    [[nodiscard]] device::Event user_event() const { return device::Event(clCreateUserEvent(context.get(), nullptr)); }

    template <class T>
    [[nodiscard]] device::Memory buffer(std::vector<T> contents) const {
        cl_int status = CL_SUCCESS;
        device::Memory memory(
            clCreateBuffer(context.get(), CL_MEM_COPY_HOST_PTR, contents.size() * sizeof(T), contents.data(), &status));
        device::check(status, "clCreateBuffer");
        return memory;
    }

    /// The whole buffer, after all that is on `queue`.
    template <class T>
    [[nodiscard]] std::vector<T> read(const device::Memory& memory) const {
        const auto size = device::query<std::size_t>(clGetMemObjectInfo, memory.get(), CL_MEM_SIZE);
        std::vector<T> contents(size / sizeof(T));
        device::check(
            clEnqueueReadBuffer(queue.get(), memory.get(), CL_TRUE, 0, size, contents.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
        return contents;
    }
};

} // namespace clfleet::test
