#include "device/commands.hpp"

#include "device/status.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::device {

void Commands::launch(cl_kernel kernel, const Grid& grid, std::string_view what, cl_event* event) const {
    const auto or_null = [](std::span<const std::size_t> extents) {
        return extents.empty() ? nullptr : extents.data();
    };
    check(clEnqueueNDRangeKernel(queue_, kernel, grid.size.size(), or_null(grid.offset), grid.size.data(),
                                 or_null(grid.group), 0, nullptr, event),
          what, where_);
}

void Commands::launch(cl_kernel kernel, std::size_t items, std::size_t group, std::string_view what) const {
    launch(kernel, {{&items, 1}, {&group, group != 0 ? 1U : 0U}}, what);
}

void Commands::copy(cl_mem from, std::size_t from_offset, cl_mem to, std::size_t to_offset, std::size_t size) const {
    check(clEnqueueCopyBuffer(queue_, from, to, from_offset, to_offset, size, 0, nullptr, nullptr),
          "a copy within the device", where_);
}

void Commands::fill(cl_mem buffer, std::span<const std::byte> pattern, std::size_t size) const {
    // NVIDIA's driver hangs on a fill of many GiB and faults on one at a large offset, so the rest is copied.
    constexpr std::size_t part = std::size_t{1} << 30;
    check(clEnqueueFillBuffer(queue_, buffer, pattern.data(), pattern.size(), 0, std::min(part, size), 0, nullptr,
                              nullptr),
          "filling a buffer", where_);
    for (std::size_t offset = part; offset < size; offset += part)
        copy(buffer, 0, buffer, offset, std::min(part, size - offset));
}

void Commands::zero(cl_mem buffer, std::size_t size) const {
    const cl_uint word = 0;
    fill(buffer, std::as_bytes(std::span(&word, 1)).first(size % sizeof word == 0 ? sizeof word : 1), size);
}

void Commands::read(cl_mem buffer, std::size_t offset, std::span<std::byte> bytes) const {
    check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr, nullptr),
          "a copy from the device", where_);
}

void Commands::write(cl_mem buffer, std::size_t offset, std::span<const std::byte> bytes) const {
    check(clEnqueueWriteBuffer(queue_, buffer, CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr, nullptr),
          "a copy to the device", where_);
}

void Commands::flush() const {
    check(clFlush(queue_), "clFlush", where_);
}

void Commands::finish() const {
    check(clFinish(queue_), "a kernel or copy", where_);
}

void Commands::drain() const noexcept {
    clFinish(queue_);
}

void set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value, std::string_view where) {
    if (const cl_int status = clSetKernelArg(kernel, index, size, value); status != CL_SUCCESS) {
        const auto name = query<std::string>(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
        throw OpenClError(status, fmt::format("setting argument {} of kernel '{}'", index, name), where);
    }
}

} // namespace clfleet::device
