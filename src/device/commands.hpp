#pragma once

#include "device/handle.hpp"

#include <cstddef>
#include <span>
#include <string_view>

namespace clfleet::device {

/// The work-items of one launch, x first. Without a `group` the driver chooses; without an `offset` it is zero.
struct Grid {
    std::span<const std::size_t> size;
    std::span<const std::size_t> group;
    std::span<const std::size_t> offset;
};

/// Gives commands to an in-order queue. Calls enqueue and return unless they say that they wait, and throw OpenClError.
/// Offsets and sizes are in bytes.
class Commands {
public:
    /// `where` is Device::where(), or empty. Both arguments must outlive this.
    Commands(cl_command_queue queue, std::string_view where) : queue_(queue), where_(where) {}

    /// `what` is for the error: "launching a reduction".
    void launch(cl_kernel kernel, const Grid& grid, std::string_view what, cl_event* event = nullptr) const;
    /// In one dimension. A `group` of 0 leaves the choice to the driver.
    void launch(cl_kernel kernel, std::size_t items, std::size_t group, std::string_view what) const;

    void copy(cl_mem from, std::size_t from_offset, cl_mem to, std::size_t to_offset, std::size_t size) const;
    /// Repeats `pattern`, whose size is a power of two up to 128, over the first `size` bytes.
    void fill(cl_mem buffer, std::span<const std::byte> pattern, std::size_t size) const;
    void zero(cl_mem buffer, std::size_t size) const;

    /// These two wait, and suit small copies. Large ones are faster through staging.hpp.
    void read(cl_mem buffer, std::size_t offset, std::span<std::byte> bytes) const;
    void write(cl_mem buffer, std::size_t offset, std::span<const std::byte> bytes) const;

    void flush() const;
    /// Waits in the driver, which on a GPU keeps a core busy. Device::finish does not.
    void finish() const;
    /// The same for destructors: a failure is ignored.
    void drain() const noexcept;

private:
    cl_command_queue queue_;
    std::string_view where_;
};

/// With a null `value`, `size` bytes of local memory. Throws OpenClError, naming the kernel and `where`.
void set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value, std::string_view where = {});

/// Sets the kernel's arguments from the first on, each by its bytes.
template <class... Values>
void set_arguments(const KernelHandle& kernel, const Values&... values) {
    cl_uint index = 0;
    (set_argument(kernel.get(), index++, sizeof values, &values), ...);
}

} // namespace clfleet::device
