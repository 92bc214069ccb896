#include "fft/operand.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::fourier {

Operand Operand::of(const FftArrays& arrays) {
    const std::vector<AnyArray>& planes = arrays.planes;
    const ElementType type = planes.at(0).type();
    if (!type.is_floating() || type.lanes > 2 ||
        (type.lane_size() != sizeof(float) && type.lane_size() != sizeof(double)))
        throw Error(fmt::format("an FFT takes real or complex arrays of float or double, not of {}.", type.name()));
    const Shape& shape = planes[0].shape();
    if (planes.size() == 1)
        return {planes, type.lanes == 2 ? FftLayout::interleaved : FftLayout::real, shape};
    if (planes.size() != 2 || type.lanes != 1 || planes[1].type() != type || planes[1].shape() != shape ||
        &planes[0].state() == &planes[1].state())
        throw Error(
            fmt::format("planar data needs two separate real arrays of one type and shape, not {} {} and {} {}.",
                        type.name(), shape.text(), planes[1].type().name(), planes[1].shape().text()));
    return {planes, FftLayout::planar, shape};
}

Precision Operand::precision() const {
    return planes[0].type().lane_size() == sizeof(double) ? Precision::float64 : Precision::float32;
}

bool Operand::shares_memory_with(const Operand& other) const {
    return std::ranges::any_of(planes, [&](const AnyArray& mine) {
        return std::ranges::any_of(other.planes, [&](const AnyArray& its) { return &mine.state() == &its.state(); });
    });
}

void Operand::forget(const Operand& input) const {
    if (!shares_memory_with(input))
        for (const AnyArray& plane : planes)
            plane.state().discard();
}

AnyArray new_array(const Operand& like, FftLayout layout, const Shape& shape) {
    const auto lanes = static_cast<std::size_t>(reals_in(layout));
    const ElementType type{lanes == 2 ? NumberKind::complex : NumberKind::real, lanes * real_size(like.precision()),
                           lanes};
    return runtime::new_array(like.fleet(), type, shape);
}

RowTask::RowTask(const Operand* input, const Operand* output, Rows rows, std::uint64_t identity)
    : inputs_(input ? input->planes.size() : 0), rows_(rows), identity_(identity) {
    const auto add = [&](const Operand& operand, Access access) {
        const Index count = operand.shape.rows();
        for (const AnyArray& plane : operand.planes)
            uses_.push_back({plane.reshape({count, plane.size() / count}), access, own, own});
    };
    if (input)
        add(*input, Access::in);
    if (output)
        add(*output, Access::out);
}

runtime::Task RowTask::task() const {
    return {.name = "an FFT", .identity = identity_, .indices = {rows_}, .uses = uses_};
}

std::vector<plan::Piece> RowTask::pieces() const {
    return runtime::fleet_of(uses_[0].array).scheduler().pieces(task());
}

void RowTask::run(const std::function<void(const Held&)>& enqueue) const {
    runtime::run(runtime::fleet_of(uses_[0].array), task(), [&](const runtime::Piece& piece) {
        Held held{piece.device_number, piece.indices};
        for (std::size_t i = 0; i < uses_.size(); ++i) {
            const AnyArray& array = uses_[i].array;
            const runtime::SlabView& slab = piece.slabs[i];
            const Index element = piece.indices.first * array.shape().row_size() - slab.elements.first;
            Plane& plane = i < inputs_ ? held.input[i] : held.output[i - inputs_];
            plane = {slab.buffer, slab.host, element * static_cast<Index>(array.type().lanes)};
        }
        enqueue(held);
    });
}

Workshop::Workshop(runtime::FleetState& fleet) : fleet_(fleet) {
    for (const auto& device : fleet.devices())
        scratch_.emplace_back(*device);
}

Transform Workshop::build(std::size_t device_number, const TransformSpec& spec) {
    return {spec, scratch_[device_number], fleet_.attachment<PassCache>()};
}

void Workshop::copy(const Operand& from, const Operand& to, Rows rows, double scale) {
    Shape common = from.shape;
    for (int axis = 0; axis < common.axes(); ++axis)
        common = with_extent(common, axis, std::min(from.shape[axis], to.shape[axis]));
    if (common.size() == 0 || rows.empty())
        return;
    RowTask(&from, &to, rows, 0).run([&](const Held& held) {
        build(held.device_number,
              {to.precision(), with_extent(common, 0, held.rows.size()), {}, from.view(), to.view()})
            .enqueue({device(held.device_number).queue(), held.input, held.output, Direction::forward, scale});
    });
}

} // namespace clfleet::fourier
