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
    std::unique_ptr<Mapping> owned(mapping);
    const std::lock_guard lock(pool->mutex_);
    if (keep) {
        pool->idle_.emplace(mapping->capacity, std::move(owned));
        return;
    }
    pool->arrays_.erase(mapping->start);
    clEnqueueUnmapMemObject(pool->queue_.get(), mapping->memory.get(), mapping->start, 0, nullptr, nullptr);
    clFinish(pool->queue_.get());
}

std::unique_ptr<PinnedPool::Mapping> PinnedPool::map(std::size_t capacity) {
    cl_int status = CL_SUCCESS;
    Memory memory(clCreateBuffer(context_.get(), CL_MEM_ALLOC_HOST_PTR, capacity, nullptr, &status));
    check(status, "pinning host memory");
    void* start = clEnqueueMapBuffer(queue_.get(), memory.get(), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, capacity,
                                     0, nullptr, nullptr, &status);
    check(status, "mapping pinned memory");
    return std::make_unique<Mapping>(Mapping{std::move(memory), static_cast<std::byte*>(start), capacity});
}

PinnedPool::Block PinnedPool::lend(std::unique_ptr<Mapping> mapping, std::size_t size, bool keep) {
    Block block;
    block.bytes_ = {mapping->start, size};
    block.mapping_ = {mapping.release(), Return{this, keep}};
    return block;
}

PinnedPool::Block PinnedPool::take(std::size_t size) {
    const std::size_t capacity = std::bit_ceil(std::max<std::size_t>(size, 64 << 10));
    std::unique_ptr<Mapping> mapping;
    {
        const std::lock_guard lock(mutex_);
        if (auto idle = idle_.extract(capacity))
            mapping = std::move(idle.mapped());
    }
    return lend(mapping ? std::move(mapping) : map(capacity), size, /*keep=*/true);
}

PinnedPool::Block PinnedPool::pin(std::size_t size) {
    std::unique_ptr<Mapping> mapping = map(std::max<std::size_t>(size, 1));
    const std::lock_guard lock(mutex_);
    arrays_.emplace(mapping->start, size);
    return lend(std::move(mapping), size, /*keep=*/false);
}

bool PinnedPool::holds(std::span<const std::byte> bytes) {
    const std::lock_guard lock(mutex_);
    const auto below = arrays_.lower_bound(bytes.data());
    return below != arrays_.end() && !std::greater()(bytes.data() + bytes.size(), below->first + below->second);
}

} // namespace clfleet::device
