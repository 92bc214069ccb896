// FFTW in long double, as the reference.
#pragma once

#include <clfleet/fft.hpp>

#include <vector>

namespace clfleet::test {

using Number = std::complex<long double>;
using Numbers = std::vector<Number>;

/// Uniform in [-1, 1), and exact as floats.
Numbers random_numbers(Index count, bool real, unsigned seed);

/// Unscaled, over the last `axes` axes of a signal of this shape. A real signal has half a spectrum.
Numbers reference_forward(Numbers signal, const Shape& shape, int axes, bool real);
Numbers reference_inverse(Numbers spectrum, const Shape& shape, int axes, bool real);

Numbers scaled(Numbers numbers, long double factor);
/// With the first two axes of `shape` exchanged.
Numbers exchanged(const Numbers& numbers, const Shape& shape);

/// In the 2-norm; infinite if the sizes differ.
double relative_error(const Numbers& actual, const Numbers& expected);
/// The most that a transform of the last `axes` axes may be off.
double tolerance(Precision precision, const Shape& shape, int axes);

} // namespace clfleet::test
