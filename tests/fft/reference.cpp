#include "fft/reference.hpp"

#include <fftw3.h>

#include <random>

namespace clfleet::test {
namespace {

Numbers transform(Numbers input, const Shape& shape, int axes, bool real, int sign) {
    const std::vector<int> lengths(shape.extents().end() - axes, shape.extents().end());
    const int first = shape.axes() - axes;
    const auto samples = static_cast<int>(shape[first] * shape.stride(first));
    const int bins = real ? samples / lengths.back() * (lengths.back() / 2 + 1) : samples;
    const auto batch = static_cast<int>(shape.size() / samples);
    Numbers output(batch * (sign == FFTW_FORWARD ? bins : samples));
    auto* from = reinterpret_cast<fftwl_complex*>(input.data());
    auto* to = reinterpret_cast<fftwl_complex*>(output.data());
    // A real signal is the real parts: every second long double.
    fftwl_plan plan = nullptr;
    if (!real)
        plan = fftwl_plan_many_dft(axes, lengths.data(), batch, from, nullptr, 1, samples, to, nullptr, 1, samples,
                                   sign, FFTW_ESTIMATE);
    else if (sign == FFTW_FORWARD)
        plan = fftwl_plan_many_dft_r2c(axes, lengths.data(), batch, *from, nullptr, 2, 2 * samples, to, nullptr, 1,
                                       bins, FFTW_ESTIMATE);
    else
        plan = fftwl_plan_many_dft_c2r(axes, lengths.data(), batch, from, nullptr, 1, bins, *to, nullptr, 2,
                                       2 * samples, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
    return output;
}

} // namespace

Numbers random_numbers(Index count, bool real, unsigned seed) {
    std::mt19937 random(seed);
    const auto next = [&] { return static_cast<long double>(random() >> 8) / (1 << 23) - 1; };
    Numbers numbers(count);
    for (Number& number : numbers)
        number = {next(), real ? 0 : next()};
    return numbers;
}

Numbers reference_forward(Numbers signal, const Shape& shape, int axes, bool real) {
    return transform(std::move(signal), shape, axes, real, FFTW_FORWARD);
}

Numbers reference_inverse(Numbers spectrum, const Shape& shape, int axes, bool real) {
    return transform(std::move(spectrum), shape, axes, real, FFTW_BACKWARD);
}

Numbers scaled(Numbers numbers, long double factor) {
    for (Number& number : numbers)
        number *= factor;
    return numbers;
}

Numbers exchanged(const Numbers& numbers, const Shape& shape) {
    const Index rest = shape.stride(1);
    Numbers result(numbers.size());
    for (Index i = 0; i < shape[0]; ++i)
        for (Index j = 0; j < shape[1]; ++j)
            std::copy_n(&numbers[(i * shape[1] + j) * rest], rest, &result[(j * shape[0] + i) * rest]);
    return result;
}

double relative_error(const Numbers& actual, const Numbers& expected) {
    if (actual.size() != expected.size())
        return INFINITY;
    long double wrong = 0;
    long double whole = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
        wrong += std::norm(actual[i] - expected[i]);
        whole += std::norm(expected[i]);
    }
    return static_cast<double>(std::sqrt(wrong / whole));
}

double tolerance(Precision precision, const Shape& shape, int axes) {
    bool large_factor = false;
    for (Index length : shape.extents().last(axes)) {
        for (Index factor = 2; factor <= 13; ++factor)
            while (length % factor == 0)
                length /= factor;
        large_factor |= length > 1;
    }
    return (precision == Precision::float64 ? 1e-14 : 2e-6) * (large_factor ? 5 : 1);
}

} // namespace clfleet::test
