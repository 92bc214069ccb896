#pragma once

#include "device/device.hpp"
#include "stencil/tiling.hpp"

#include <map>
#include <span>

namespace clfleet::stencil {

Target describe(const device::Device& device);

/// Part of a field in a buffer.
struct View {
    cl_mem buffer = nullptr;
    /// The cell of the buffer at which the grid's first would lie; often negative.
    Index start = 0;
};

/// Where a pass finds and leaves one field.
struct FieldViews {
    View in;
    /// Where the slices at the other end of a grid that wraps are.
    View before;
    View after;
    /// Null for a side field, and for a previous field that need not be written.
    View out;
};

/// One pass over memory.
struct Pass {
    /// What it writes. A grid that wraps may be written up to its own length beyond either end.
    Interval slices;
    int steps = 1;
    Index first_step = 0;
    std::span<const FieldViews> fields;
};

/// A fleet's latest programs, by device, and options with source. A new Stencil of a known rule then needs no build,
/// each of which costs PoCL some memory for good.
struct BuiltPrograms : std::map<std::pair<const device::Device*, std::string>, device::ProgramHandle> {};

/// A problem's kernel for one tiling on one device.
class PassKernel {
public:
    /// Builds it. `problem` and `device` must outlive it. Throws an Error that points into the rule if that is at
    /// fault.
    PassKernel(const Problem& problem, const Tiling& tiling, const device::Device& device, BuiltPrograms& built);

    [[nodiscard]] const Tiling& tiling() const { return tiling_; }
    /// False if the compiled kernel needs more of a compute unit than one work-group may have.
    [[nodiscard]] bool can_launch() const;
    /// On the device's queue, with the parameters' present values.
    void enqueue(const Pass& pass);

private:
    [[nodiscard]] int word_for(const Pass& pass) const;
    cl_kernel kernel_for(int word);

    const Problem& problem_;
    Tiling tiling_;
    const device::Device& device_;
    BuiltPrograms& built_;
    Target target_;
    /// The slices and steps of the last pass, which the next usually repeats.
    std::pair<Index, int> laid_out_for_;
    Layout layout_;
    /// The kernel's first argument.
    std::vector<cl_long> numbers_;
    /// By the cells in a word.
    std::map<int, device::KernelHandle> kernels_;
};

} // namespace clfleet::stencil
