// The transforms that return a new array, as NumPy's do.
#include "fft/operand.hpp"

#include <fmt/core.h>

namespace clfleet {
namespace {

using fourier::Operand;

/// From the signal's order of axes to the spectrum's, or back. Throws Error unless the options suit the shape.
Shape reordered(const Shape& shape, const FftOptions& options) {
    fourier::require_points(shape, fourier::first_transformed(shape, options.axes, options.transposed));
    return options.transposed ? fourier::with_first_axes_exchanged(shape) : shape;
}

/// The array itself if it is complex and has this shape; otherwise a copy, cut or padded with zeros.
AnyArray as_complex(const Operand& given, const Shape& shape) {
    if (given.layout == FftLayout::interleaved && given.shape == shape)
        return given.planes[0];
    AnyArray result = new_array(given, FftLayout::interleaved, shape);
    fourier::Workshop(given.fleet()).copy(given, Operand::of(result), {0, std::min(given.shape.rows(), shape.rows())});
    return result;
}

/// The input as complex numbers, and an array for the output: the same one, if the input had to be copied anyway.
std::pair<AnyArray, AnyArray> complex_pair(const AnyArray& array, const FftOptions& options) {
    const Operand given = Operand::of(array);
    const Shape shape = reordered(given.shape, options);
    const AnyArray input = as_complex(given, given.shape);
    return {input, given.layout == FftLayout::real ? input.reshape(shape) : new_array(given, given.layout, shape)};
}

} // namespace

AnyArray fft(const AnyArray& signal, const FftOptions& options) {
    const auto [input, output] = complex_pair(signal, options);
    FftPlan(input, output, options).forward();
    return output;
}

AnyArray ifft(const AnyArray& spectrum, const FftOptions& options) {
    const auto [input, output] = complex_pair(spectrum, options);
    FftPlan(output, input, options).inverse();
    return output;
}

AnyArray rfft(const AnyArray& signal, const FftOptions& options) {
    const Operand given = Operand::of(signal);
    if (given.layout != FftLayout::real)
        throw Error(fmt::format("a real FFT takes an array of float or double, not of {}.", signal.type().name()));
    fourier::require_points(given.shape, fourier::first_transformed(given.shape, options.axes, options.transposed));
    AnyArray spectrum = new_array(given, FftLayout::interleaved, reordered(fourier::halved(given.shape), options));
    FftPlan(signal, spectrum, options).forward();
    return spectrum;
}

AnyArray irfft(const AnyArray& spectrum, const FftOptions& options) {
    const Operand given = Operand::of(spectrum);
    const Shape bins = reordered(given.shape, options);
    const int last = bins.axes() - 1;
    const Index length = options.length.value_or(2 * (bins[last] - 1));
    if (length < 1)
        throw Error(fmt::format("an inverse real FFT of the shape {} would have {} samples on its last axis. Give a "
                                "length of 1 or more.",
                                given.shape.text(), length));
    AnyArray signal = new_array(given, FftLayout::real, fourier::with_extent(bins, last, length));
    FftPlan(signal, as_complex(given, reordered(fourier::halved(signal.shape()), options)), options).inverse();
    return signal;
}

} // namespace clfleet
