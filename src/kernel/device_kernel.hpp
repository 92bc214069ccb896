#pragma once

#include "kernel/call.hpp"
#include "kernel/device_program.hpp"
#include "runtime/task.hpp"

namespace clfleet::kernel {

/// What a kernel's source may do, and what the fleet allows it.
struct Traits {
    Traits(const Outline& outline, std::string_view kernel);

    /// It can tell where work-groups lie.
    bool sees_groups;
    bool asks_size;
    /// Directly, or through the numbering of groups.
    bool asks_offset;
    bool prints;
    /// It uses atomics, and has no local memory that they could be for.
    bool has_global_atomics;
    /// Bytes of the widest type that it could cast a pointer to.
    std::size_t alignment;
    GroupLimits limits;
};

/// How a piece is enqueued for a check.
struct Rehearsal {
    cl_command_queue queue;
    /// Receives the event of the first tile.
    device::Event& event;
};

/// A kernel on one device: enqueues any part of a launch on any slabs.
class DeviceKernel {
public:
    /// `program` and `traits` must outlive this.
    DeviceKernel(DeviceProgram& program, std::string name, const Traits& traits);

    [[nodiscard]] device::Device& device() const { return program_.device(); }
    /// Of this device alone.
    [[nodiscard]] GroupLimits limits() const;
    /// For `local` parameters, beside the kernel's own `local` variables.
    [[nodiscard]] std::size_t free_local_bytes() const;
    /// Whether this use's slab may start after the array's first element. May build the program anew.
    [[nodiscard]] bool can_shift(const Call& call, std::size_t use);
    /// See Tiling::step.
    [[nodiscard]] Index step(const Call& call) const { return Tiling::step(call.geometry, traits_.limits, on_cpu_); }

    /// Enqueues `part` of the split dimension, on the device's own queue unless it is a rehearsal, which prints
    /// nothing.
    void enqueue(const Call& call, Interval part, std::span<const runtime::SlabView> slabs,
                 const Rehearsal* rehearsal = nullptr);

private:
    struct Build {
        device::KernelHandle kernel;
        bool has_hidden_parameters = false;
        std::optional<BuiltInRange> range;
    };

    [[nodiscard]] BuiltInRange built_in_range(const Geometry& geometry, const Triple& first) const;
    [[nodiscard]] const Build& rewritten(const Geometry& geometry, const Triple& first, bool silent);
    void set_arguments(const Build& build, const Call& call, std::span<const runtime::SlabView> slabs,
                       const Tile& tile) const;
    void enqueue_tile(const Build& build, const Geometry& geometry, const Tile& tile, cl_command_queue queue,
                      cl_event* event) const;

    DeviceProgram& program_;
    std::string name_;
    /// For errors.
    std::string launching_;
    const std::vector<Declaration>& declarations_;
    const Traits& traits_;
    bool on_cpu_;
    Build as_written_;
    std::map<Variant, Build> variants_;
};

} // namespace clfleet::kernel
