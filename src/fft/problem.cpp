#include "fft/problem.hpp"

#include <fmt/core.h>

namespace clfleet::fourier {

Shape Problem::stored_signal() const {
    const int last = shape.axes() - 1;
    return is_real() && in_place ? with_extent(shape, last, 2 * bins_of_real(shape[last])) : shape;
}

Shape Problem::stored_spectrum() const {
    return transposed ? with_first_axes_exchanged(spectrum_shape()) : spectrum_shape();
}

double Problem::scale(Direction direction) const {
    const auto points = static_cast<double>(shape[first_axis] * shape.stride(first_axis));
    if (norm == FftNorm::ortho)
        return 1 / std::sqrt(points);
    return norm == (direction == Direction::forward ? FftNorm::forward : FftNorm::backward) ? 1 / points : 1;
}

TransformSpec Problem::on_one_device(Direction direction, const View& signal, const View& spectrum) const {
    TransformSpec spec{precision, shape, {first_axis, shape.axes()}, signal, spectrum};
    if (direction == Direction::inverse) {
        std::swap(spec.from, spec.to);
        if (is_real())
            spec.via = in_place ? Via::input : Via::scratch;
    }
    if (transposed)
        spec.via = Via::scratch;
    spec.plain = direction == Direction::forward && scale(direction) == 1;
    return spec;
}

std::uint64_t Problem::fingerprint(Direction direction) const {
    std::uint64_t hash = 0;
    const auto mix = [&](auto... values) { ((hash = hash * 1000003 + static_cast<std::uint64_t>(values)), ...); };
    mix(direction, precision, first_axis, signal_layout, spectrum_layout, in_place, transposed, norm);
    for (const Index extent : shape.extents())
        mix(extent);
    return hash;
}

int first_transformed(const Shape& shape, std::optional<int> axes, bool transposed) {
    if (shape.axes() == 0)
        throw Error("an FFT needs an array with at least one axis.");
    const int count = axes.value_or(shape.axes());
    if (count < 1 || count > shape.axes())
        throw Error(fmt::format("cannot transform the last {} axes of the shape {}: choose from 1 to {}.", count,
                                shape.text(), shape.axes()));
    if (transposed && (count < 2 || count != shape.axes()))
        throw Error(
            fmt::format("a transposed spectrum needs two or more axes, all transformed, not {} of the shape {}.", count,
                        shape.text()));
    return shape.axes() - count;
}

void require_points(const Shape& shape, int first_axis) {
    for (int axis = first_axis; axis < shape.axes(); ++axis)
        if (shape[axis] == 0)
            throw Error(fmt::format("cannot transform axis {} of the shape {}: it is empty.", axis, shape.text()));
}

} // namespace clfleet::fourier
