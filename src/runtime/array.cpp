#include <clfleet/array.hpp>

#include "runtime/home.hpp"
#include "runtime/scheduler.hpp"

#include <fmt/format.h>

#include <array>

namespace clfleet {

using runtime::fleet_of;
using runtime::HomePart;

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
    AnyArray twin(state_->another_like_it(), shape_);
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
        const Interval elements = runtime::elements_of(*this, piece.indices);
        const device::BufferRange to = state_->locate(piece.slabs[0], elements);
        const device::BufferRange from = state_->locate(piece.slabs[1], elements);
        piece.device.check(clEnqueueCopyBuffer(piece.device.queue(), from.buffer, to.buffer, from.offset, to.offset,
                                               to.size, 0, nullptr, nullptr),
                           "clEnqueueCopyBuffer");
    });
    fleet_of(*this).scheduler().run({.name = "copy", .indices = {{0, shape_.rows()}}, .uses = uses}, copy_rows);
}

void AnyArray::fill_with(const void* element) {
    fleet_of(*this).channel().note_call("fill", state_->number());
    state_->reset(runtime::Background({static_cast<const std::byte*>(element), type().size}));
}

void AnyArray::on_device(Access access, const std::function<void(const DeviceRows&)>& work) const {
    if (access != Access::in && access != Access::out && access != Access::inout)
        throw Error("on_device takes Access::in, Access::out or Access::inout.");
    for (const HomePart& part : runtime::bring_home(*this, access, "on_device")) {
        const device::Device& device = *part.device;
        work({device.context(), device.id(), device.queue(), part.slab.buffer,
              part.elements.first - part.slab.elements.first, part.rows});
        device.check(clFlush(device.queue()), "clFlush");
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
