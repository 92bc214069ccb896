#include "fft/trial.hpp"

#include "fft/transform.hpp"

#include <gtest/gtest.h>

namespace clfleet::test {
namespace {

using fourier::with_first_axes_exchanged;

/// Arrays of any layout, seen as complex numbers.
template <class Real>
struct Data {
    FftArrays arrays;

    static Data make(const Fleet& fleet, FftLayout layout, const Shape& shape) {
        if (layout == FftLayout::planar)
            return {clfleet::planar(fleet.array<Real>(shape), fleet.array<Real>(shape))};
        if (layout == FftLayout::real)
            return {fleet.array<Real>(shape)};
        return {fleet.array<std::complex<Real>>(shape)};
    }

    /// The numbers lie in lines of `length`. With `paired`, two reals of one array make a number.
    template <class Visit>
    void for_each_part(std::size_t plane, Index count, Index length, bool paired, const Visit& visit) const {
        const AnyArray& array = arrays.planes[plane];
        const Index pitch = array.size() * static_cast<Index>(array.type().lanes) / (count / length);
        for (Index i = 0; i < count; ++i)
            for (int part = 0; part < (paired ? 2 : 1); ++part)
                visit(i, plane + part, i / length * pitch + i % length * (paired ? 2 : 1) + part);
    }

    void write(const Numbers& numbers, Index length, bool paired) {
        for (std::size_t plane = 0; plane < arrays.planes.size(); ++plane) {
            AnyArray& array = arrays.planes[plane];
            std::vector<Real> reals(array.size() * array.type().lanes, NAN);
            for_each_part(plane, std::ssize(numbers), length, paired, [&](Index i, std::size_t part, Index at) {
                reals[at] = static_cast<Real>(part == 0 ? numbers[i].real() : numbers[i].imag());
            });
            array.write_elements(0, array.size(), reals.data());
        }
    }

    [[nodiscard]] Numbers read(Index count, Index length, bool paired) const {
        Numbers numbers(count);
        for (std::size_t plane = 0; plane < arrays.planes.size(); ++plane) {
            const AnyArray& array = arrays.planes[plane];
            std::vector<Real> reals(array.size() * array.type().lanes);
            array.read_elements(0, array.size(), reals.data());
            for_each_part(plane, count, length, paired, [&](Index i, std::size_t part, Index at) {
                part == 0 ? numbers[i].real(reals[at]) : numbers[i].imag(reals[at]);
            });
        }
        return numbers;
    }
};

long double factor(FftNorm norm, FftNorm dividing, long double points) {
    return norm == FftNorm::ortho ? 1 / std::sqrt(points) : norm == dividing ? 1 / points : 1;
}

template <class Real>
void expect_right_in(const Fleet& fleet, const Trial& trial) {
    const Shape& shape = trial.shape;
    const int last = shape.axes() - 1;
    const int axes = trial.axes != 0 ? trial.axes : shape.axes();
    const bool real = trial.signal == FftLayout::real;
    const Shape bins = real ? fourier::halved(shape) : shape;
    const Shape stored_bins = trial.transposed ? with_first_axes_exchanged(bins) : bins;
    const Index points = Shape(shape.extents().last(axes)).size();
    const double limit = tolerance(trial.precision, shape, axes);

    auto signal = Data<Real>::make(fleet, trial.signal,
                                   real && trial.in_place ? fourier::with_extent(shape, last, 2 * bins[last]) : shape);
    auto spectrum = trial.in_place ? signal : Data<Real>::make(fleet, trial.spectrum, stored_bins);
    const bool paired_signal = trial.signal == FftLayout::interleaved;
    const bool paired_spectrum = trial.spectrum == FftLayout::interleaved;
    const auto read_signal = [&] { return signal.read(shape.size(), shape[last], paired_signal); };
    const auto read_spectrum = [&] { return spectrum.read(bins.size(), 1, paired_spectrum); };
    const auto stored = [&](const Numbers& numbers) { return trial.transposed ? exchanged(numbers, bins) : numbers; };
    const FftPlan plan(signal.arrays, spectrum.arrays, {axes, shape[last], trial.norm, trial.transposed});
    EXPECT_EQ(plan.spectrum_shape(), stored_bins);

    const Numbers samples = random_numbers(shape.size(), real, 1);
    signal.write(samples, shape[last], paired_signal);
    plan.forward();
    const double forward_error = relative_error(
        read_spectrum(),
        stored(scaled(reference_forward(samples, shape, axes, real), factor(trial.norm, FftNorm::forward, points))));
    EXPECT_LE(forward_error, limit);
    EXPECT_TRUE(trial.in_place || read_signal() == samples);

    const Numbers amplitudes = random_numbers(bins.size(), false, 2);
    spectrum.write(stored(amplitudes), 1, paired_spectrum);
    plan.inverse(spectrum.arrays, signal.arrays);
    const double inverse_error = relative_error(read_signal(), scaled(reference_inverse(amplitudes, shape, axes, real),
                                                                      factor(trial.norm, FftNorm::backward, points)));
    EXPECT_LE(inverse_error, limit);
    EXPECT_TRUE(trial.in_place || read_spectrum() == stored(amplitudes));
    if (fleet.rank() == 0)
        std::cout << std::max(forward_error, inverse_error) / limit << " of the tolerance: " << trial << std::endl;
}

} // namespace

std::ostream& operator<<(std::ostream& out, const Trial& trial) {
    const std::array layouts{"interleaved", "planar", "real"};
    return out << trial.shape.text() << ", axes " << trial.axes << ", " << layouts[static_cast<int>(trial.signal)]
               << " to " << layouts[static_cast<int>(trial.spectrum)]
               << (trial.precision == Precision::float64 ? ", double" : ", float")
               << (trial.in_place ? ", in place" : "") << (trial.transposed ? ", transposed" : "");
}

void expect_right(const Fleet& fleet, const Trial& trial) {
    SCOPED_TRACE(testing::Message() << trial);
    (trial.precision == Precision::float64 ? expect_right_in<double> : expect_right_in<float>)(fleet, trial);
}

} // namespace clfleet::test
