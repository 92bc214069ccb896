#pragma once

#include "plan/region.hpp"
#include "runtime/fleet_state.hpp"
#include "runtime/task.hpp"

#include <memory>

namespace clfleet::kernel {

/// Arrays up to this size are always handled whole, and their true data is known to all ranks.
inline constexpr std::size_t small_array_bytes = 64 << 10;
/// Up to this size, a stand-in for a whole array is cheap on any device.
inline constexpr std::size_t modest_array_bytes = 32 << 20;

/// Eight bytes, to be repeated from the start of an array.
using Pattern = std::uint64_t;

/// Stands in for an array during a check. Regions of it are in the array's flat elements.
struct Scratch {
    runtime::SlabView view;
    ElementType type;
    /// Where the kernel's reads and writes are noticed.
    plan::Region watched;
    std::shared_ptr<void> storage;
};

/// What a Scratch must offer.
struct ScratchRequest {
    ElementType type;
    Index array_size;
    /// What the kernel is declared to touch.
    plan::Region window;
    /// Round the window: what a slab would hold.
    Interval nearby;
    /// The kernel cannot shift its pointer.
    bool from_start;
    /// Far accesses should be noticed even at some cost.
    bool thorough;
};

/// The memory work of checks on one device, in order with the kernels on `queue()`.
class Workbench {
public:
    explicit Workbench(device::Device& device);
    virtual ~Workbench() = default;

    /// It has profiling on, and is not ordered with the device's other queues.
    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
    [[nodiscard]] device::Commands commands() const { return device_.commands(queue()); }

    /// `slot` tells apart those that are in use at once. Throws Error if memory runs out.
    [[nodiscard]] virtual Scratch make_scratch(const ScratchRequest& request, std::size_t slot) = 0;
    /// Starts to watch whatever else kernels have been seen to touch. Returns whether there was any.
    virtual bool watch_touched(Scratch& scratch) = 0;

    /// After `take_digests`: whether a kernel has been seen to write just past the array's end.
    [[nodiscard]] virtual bool is_overrun(const Scratch& /*scratch*/) const { return false; }

    virtual void fill(const Scratch& scratch, const plan::Region& region, Pattern pattern) = 0;
    virtual void copy(const Scratch& scratch, const plan::Region& region, const runtime::SlabView& from) = 0;
    /// Appends a hash of the region to those that `take_digests` returns, and returns its position among them. With
    /// `as_numbers`, -0.0 counts as 0.0.
    virtual std::size_t digest(const Scratch& scratch, const plan::Region& region, bool as_numbers) = 0;
    /// Waits for all work so far.
    [[nodiscard]] virtual std::vector<std::uint32_t> take_digests() = 0;

protected:
    /// The whole array if that is cheap or called for and fits, otherwise what is nearby.
    [[nodiscard]] Interval span_for(const ScratchRequest& request) const;

    device::Device& device_;

private:
    device::Queue queue_;
};

/// For a device that works in host memory.
std::unique_ptr<Workbench> make_host_workbench(device::Device& device);
/// For any device.
std::unique_ptr<Workbench> make_device_workbench(runtime::FleetState& fleet, std::size_t device_number);

} // namespace clfleet::kernel
