#include "plain.hpp"

#include <algorithm>

namespace clfleet::bench {

Plain::Plain(const device::Device& device, std::string_view source, std::string_view options)
    : device_(device), program_(device::build_program(device, source, options)) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    before = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    after = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
}

device::Memory Plain::buffer(std::size_t bytes, const void* contents) const {
    cl_int status = CL_SUCCESS;
    device::Memory memory(
        clCreateBuffer(device_.context(), CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(contents), &status));
    device::check(status, "clCreateBuffer");
    return memory;
}

cl_kernel Plain::kernel(const std::string& name) {
    device::KernelHandle& handle = kernels_[name];
    if (!handle)
        handle = device::make_kernel(device_, program_, name);
    return handle.get();
}

void Plain::enqueue(cl_kernel kernel, const Range& global, const Range& group, const Range& offset) const {
    std::array<std::array<std::size_t, 3>, 3> sizes{};
    const auto convert = [&](int slot, const Range& range) {
        std::ranges::copy(range.extents, sizes[slot].begin());
        return range.dimensions == 0 ? nullptr : sizes[slot].data();
    };
    device::check(clEnqueueNDRangeKernel(device_.queue(), kernel, global.dimensions, convert(0, offset),
                                         convert(1, global), convert(2, group), 0, nullptr, nullptr),
                  "clEnqueueNDRangeKernel");
}

} // namespace clfleet::bench
