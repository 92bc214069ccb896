#pragma once

#include "device/staging.hpp"
#include "plan/replay.hpp"
#include "runtime/background.hpp"
#include "runtime/fleet_state.hpp"
#include "runtime/task.hpp"

#include <memory>
#include <vector>

namespace clfleet::runtime {

/// Slabs start at a multiple of so many elements.
inline constexpr Index slab_alignment = 128;

/// `needed` with `pad` more elements on both sides, as a slab of an array of `size` would hold them.
Interval widened(Interval needed, Index pad, Index size);

/// The elements on each side of `needed` that take loads which a kernel makes and then discards, and that let halos
/// arrive without a new buffer.
Index padding_for(Interval needed, Index row_size);

/// The elements that a slab for `needed` holds: with that padding, unless the device's buffers are too small.
Interval padded(Interval needed, Index size, Index row_size, ElementType type, const device::Device& device);

/// An array's memory on this rank, and every rank's common knowledge of who holds what.
class ArrayState {
public:
    ArrayState(FleetState& fleet, ElementType type, Index size);

    [[nodiscard]] FleetState& fleet() const { return *fleet_; }
    [[nodiscard]] ElementType type() const { return type_; }
    [[nodiscard]] Index size() const { return size_; }
    [[nodiscard]] std::size_t bytes(Index elements) const { return static_cast<std::size_t>(elements) * type_.size; }
    /// The same on all ranks.
    [[nodiscard]] std::uint64_t number() const { return number_; }

    [[nodiscard]] const plan::SharedHoldings& holdings() const { return contents_.holdings; }
    void record(const plan::SharedHoldings& after, bool written);
    /// Null once anything has been written over it.
    [[nodiscard]] const Background* untouched_background() const;
    /// Gives all elements new values, which reach a device when it next needs them.
    void reset(Background background);
    /// Forgets the elements, so that none is fetched or painted. The caller must write them all next.
    void discard();
    void swap_contents(ArrayState& other) { std::swap(contents_, other.contents_); }

    /// The slab at one of this rank's places; it has no buffer if there is none.
    [[nodiscard]] SlabView slab(plan::Place place) const;
    /// Whether the slab is there, holds `span` and needs no painting.
    [[nodiscard]] bool is_ready(plan::Place place, Interval span) const;
    /// Makes it so, keeping what is valid there. `purpose` names the array if memory runs out.
    void prepare(plan::Place place, Interval span, Index row_size, std::string_view purpose);
    /// Where these elements lie in a slab that holds them.
    [[nodiscard]] device::BufferRange locate(const SlabView& slab, Interval elements) const;

    /// A buffer of the whole array's size on one of this rank's devices, for its share of a reduction.
    [[nodiscard]] const device::Buffer& partial(std::size_t device_number);

private:
    struct Slab {
        plan::Place place;
        device::Buffer buffer;
        Interval elements;
        /// Its bytes are from before the last `reset`.
        bool stale = false;
    };
    struct Contents {
        plan::SharedHoldings holdings = plan::Replayer::nothing_held();
        Background background;
        bool written = false;
        std::vector<Slab> slabs;
    };

    [[nodiscard]] const Slab* find(plan::Place place) const;
    [[nodiscard]] Interval valid_at(plan::Place place) const;

    std::shared_ptr<FleetState> fleet_;
    ElementType type_;
    Index size_;
    std::uint64_t number_;
    Contents contents_;
    std::vector<device::Buffer> partials_;
};

} // namespace clfleet::runtime
