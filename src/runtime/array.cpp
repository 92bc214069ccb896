#include <clfleet/array.hpp>
#include <clfleet/on_device.hpp>

#include "runtime/home.hpp"
#include "runtime/scheduler.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

namespace clfleet {

using runtime::fleet_of;

ElementType AnyArray::type() const {
    return state_->type();
}

Rows AnyArray::local_rows() const {
    return runtime::home_rows(*this, fleet_of(*this).rank());
}

AnyArray AnyArray::reshape(const Shape& shape) const {
    if (shape.size() != size())
        throw Error(fmt::format("cannot reshape {} to {}: they have {} and {} elements.", shape_.text(), shape.text(),
                                size(), shape.size()));
    return {state_, shape};
}

AnyArray AnyArray::copy() const {
    AnyArray twin = runtime::new_array(fleet_of(*this), type(), shape_);
    twin.copy_from(*this);
    return twin;
}

void AnyArray::copy_from(const AnyArray& source) {
    if (source.shape() != shape_ || source.type() != type())
        throw Error(fmt::format("cannot copy a {} array of shape {} to a {} array of shape {}.", source.type().name(),
                                source.shape().text(), type().name(), shape_.text()));
    if (&fleet_of(source) != &fleet_of(*this))
        throw Error("cannot copy an array to another fleet. Gather it, and assign the values.");
    if (source.state_ == state_ || size() == 0)
        return;
    state_->discard();
    const std::array uses{out(*this, own), in(source, own)};
    runtime::WorkOf copy_rows([&](const runtime::Piece& piece) {
        enqueue_copy(piece.device, piece.slabs[1], piece.slabs[0], runtime::elements_of(*this, piece.indices), type());
    });
    fleet_of(*this).scheduler().run({.name = "copy", .indices = {{0, shape_.rows()}}, .uses = uses}, copy_rows);
}

void AnyArray::fill_with(const void* element) {
    // Each rank makes the elements itself, so they must agree on the value; but not on its padding.
    const bool is_number = type().kind != NumberKind::opaque && type().lane_size() <= sizeof(std::uint64_t);
    fleet_of(*this).channel().note_call(
        "fill", XXH3_64bits_withSeed(element, is_number ? type().lane_size() : 0, state_->number()));
    state_->reset(runtime::Background({static_cast<const std::byte*>(element), type().size}));
}

void AnyArray::on_device(Access access, const std::function<void(const DeviceRows&)>& work) const {
    clfleet::on_device({{*this, access, own, own}}, [&](std::span<const DeviceRows> parts) { work(parts[0]); });
}

void on_device(const std::vector<Use>& uses, const std::function<void(std::span<const DeviceRows>)>& work) {
    for (const Use& use : uses) {
        if (use.access != Access::in && use.access != Access::out && use.access != Access::inout)
            throw Error("on_device takes Access::in, Access::out or Access::inout.");
        if (use.reads.axis != 0 || use.writes.axis != 0)
            throw Error("on_device hands out whole rows, so its windows must lie along axis 0.");
    }
    if (uses.empty() || uses[0].array.size() == 0)
        return;
    const runtime::Task task{.name = "on_device", .indices = {{0, uses[0].array.shape().rows()}}, .uses = uses};
    // The work runs after the task, since it may make calls of its own.
    std::vector<std::pair<const device::Device*, std::vector<DeviceRows>>> pieces;
    runtime::WorkOf collect([&](const runtime::Piece& piece) {
        const device::Device& device = piece.device;
        std::vector<DeviceRows>& parts = pieces.emplace_back(&device, std::vector<DeviceRows>()).second;
        for (const Use& use : uses) {
            const auto rows_of = [&](const Window& window) {
                return plan::rows_touched(window, use.array.shape(), task.indices, piece.indices).bounds();
            };
            const Rows rows = hull(rows_of(use.reads), rows_of(use.writes));
            const runtime::SlabView& slab = piece.slabs[parts.size()];
            parts.push_back({device.context(), device.id(), device.queue(), slab.buffer,
                             runtime::elements_of(use.array, rows).first - slab.elements.first, rows});
        }
    });
    fleet_of(uses[0].array).scheduler().run(task, collect);
    std::ranges::sort(pieces, {}, [](const auto& piece) { return piece.second[0].rows.first; });
    for (const auto& [device, parts] : pieces) {
        work(parts);
        device->commands().flush();
    }
}

void AnyArray::require_type(ElementType wanted) const {
    if (type() != wanted)
        throw Error(fmt::format("the array holds {}, not {}.", type().name(), wanted.name()));
}

void AnyArray::require_axes(int given) const {
    if (given != shape_.axes())
        throw Error(fmt::format("an array of shape {} takes one flat index or one for each axis, not {}.",
                                shape_.text(), given));
}

Index AnyArray::flat_index(std::span<const Index> indices) const {
    const Shape bounds = indices.size() == 1 ? Shape(size()) : shape_;
    if (indices.size() != 1)
        require_axes(static_cast<int>(indices.size()));
    Index flat = 0;
    for (int axis = 0; axis < bounds.axes(); ++axis) {
        if (indices[axis] < 0 || indices[axis] >= bounds[axis])
            throw Error(
                fmt::format("the index ({}) is outside the shape {}.", fmt::join(indices, ", "), shape_.text()));
        flat = flat * bounds[axis] + indices[axis];
    }
    return flat;
}

} // namespace clfleet
