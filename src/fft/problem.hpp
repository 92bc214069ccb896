#pragma once

#include "fft/transform.hpp"

namespace clfleet::fourier {

/// A transform as the user asked for it, apart from where the data is.
struct Problem {
    Precision precision = Precision::float32;
    /// The signal's, without padding.
    Shape shape;
    /// Those before it are a batch.
    int first_axis = 0;
    FftLayout signal_layout = FftLayout::interleaved;
    FftLayout spectrum_layout = FftLayout::interleaved;
    bool in_place = false;
    bool transposed = false;
    FftNorm norm = FftNorm::backward;

    [[nodiscard]] bool is_real() const { return signal_layout == FftLayout::real; }
    /// In the signal's order of axes.
    [[nodiscard]] Shape spectrum_shape() const { return is_real() ? halved(shape) : shape; }
    /// As arrays hold them: the signal with its padding, and the spectrum transposed if it is.
    [[nodiscard]] Shape stored_signal() const;
    [[nodiscard]] Shape stored_spectrum() const;
    [[nodiscard]] double scale(Direction direction) const;
    /// The whole transform on one device, between these views.
    [[nodiscard]] TransformSpec on_one_device(Direction direction, const View& signal, const View& spectrum) const;
    /// What ranks must agree on.
    [[nodiscard]] std::uint64_t fingerprint(Direction direction) const;

    bool operator==(const Problem&) const = default;
};

/// The first of the last `axes` axes. Throws Error unless the shape has them, and `transposed` suits them.
[[nodiscard]] int first_transformed(const Shape& shape, std::optional<int> axes, bool transposed);
/// Throws Error if an axis from `first_axis` on is empty.
void require_points(const Shape& shape, int first_axis);

} // namespace clfleet::fourier
