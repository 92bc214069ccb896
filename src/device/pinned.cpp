#include "device/pinned.hpp"

#include "device/status.hpp"

#include <algorithm>
#include <bit>

namespace clfleet::device {

struct PinnedPool::Mapping {
    Memory memory;
    std::byte* start = nullptr;
    std::size_t capacity = 0;
};

PinnedPool::PinnedPool(cl_context context, cl_device_id device) : context_(Context::share(context)) {
    cl_int status = CL_SUCCESS;
    queue_ = Queue(clCreateCommandQueue(context, device, 0, &status));
    check(status, "clCreateCommandQueue");
}

PinnedPool::~PinnedPool() {
    for (const auto& [capacity, mapping] : idle_)
        clEnqueueUnmapMemObject(queue_.get(), mapping->memory.get(), mapping->start, 0, nullptr, nullptr);
    clFinish(queue_.get());
}

void PinnedPool::Return::operator()(Mapping* mapping) const {
    const std::lock_guard lock(pool->mutex_);
    pool->idle_.emplace(mapping->capacity, mapping);
}

PinnedPool::Block PinnedPool::take(std::size_t size) {
    const std::size_t capacity = std::bit_ceil(std::max<std::size_t>(size, 64 << 10));
    std::unique_ptr<Mapping> mapping;
    {
        const std::lock_guard lock(mutex_);
        if (auto idle = idle_.extract(capacity))
            mapping = std::move(idle.mapped());
    }
    if (!mapping) {
        cl_int status = CL_SUCCESS;
        Memory memory(clCreateBuffer(context_.get(), CL_MEM_ALLOC_HOST_PTR, capacity, nullptr, &status));
        check(status, "pinning host memory");
        void* start = clEnqueueMapBuffer(queue_.get(), memory.get(), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                         capacity, 0, nullptr, nullptr, &status);
        check(status, "mapping pinned memory");
        mapping = std::make_unique<Mapping>(Mapping{std::move(memory), static_cast<std::byte*>(start), capacity});
    }
    Block block;
    block.bytes_ = {mapping->start, size};
    block.mapping_ = {mapping.release(), Return{this}};
    return block;
}

} // namespace clfleet::device
