#include "fft/known_answer.hpp"

#include "device/copy.hpp"

#include <fmt/core.h>

#include <numbers>
#include <set>

namespace clfleet::fourier {
namespace {

using Complex = std::complex<double>;

double angle(Index numerator, Index denominator) {
    return std::numbers::pi * static_cast<double>(numerator) / static_cast<double>(denominator);
}

/// A tone between two bins, which fills every sample, plus an impulse, which fills every bin.
class Probe {
public:
    Probe(Index length, bool is_real) : length_(length), is_real_(is_real) {}

    [[nodiscard]] Complex sample(Index j) const {
        const Complex tone = std::polar(1.0, angle(half_cycles_ * j % (2 * length_), length_));
        return (is_real_ ? tone.real() : tone) + (j == impulse_at_ ? impulse_ : 0);
    }

    [[nodiscard]] Complex bin(Index k) const {
        const Complex rising = geometric_sum(half_cycles_ - 2 * k);
        const Complex tone = is_real_ ? (rising + geometric_sum(-half_cycles_ - 2 * k)) / 2.0 : rising;
        return tone + std::polar(impulse_, -2 * angle(impulse_at_ * k % length_, length_));
    }

private:
    /// Over the samples of a tone with an odd number of half cycles.
    [[nodiscard]] Complex geometric_sum(Index half_cycles) const {
        const Index period = 2 * length_;
        const Index nearest = ((half_cycles + length_) % period + period) % period - length_;
        return {1, 1 / std::tan(angle(nearest, period))};
    }

    Index length_;
    bool is_real_;
    Index half_cycles_ = length_ / 3 * 2 + 1;
    Index impulse_at_ = length_ * 5 / 7;
    double impulse_ = std::sqrt(length_);
};

/// One side of the pass in buffers of its own.
template <class Real>
class Specimen {
public:
    Specimen(device::Device& device, const PassSpec& spec, const Side& side, Index lines)
        : device_(device), spec_(spec), side_(side) {
        for (int plane = 0; plane < (side.layout == FftLayout::planar ? 2 : 1); ++plane)
            buffers_[plane] = device.allocate(spec.reach(side, lines) * element_size(), "checking a new FFT");
    }

    [[nodiscard]] Location location() const { return {Plane{buffers_[0].get()}, Plane{buffers_[1].get()}}; }

    void write(Index line, const std::function<Complex(Index)>& value_of) {
        for (Index i = 0; i < count_; ++i) {
            const Complex value = value_of(i);
            part(i, 0) = static_cast<Real>(value.real());
            part(i, 1) = static_cast<Real>(value.imag());
        }
        copy(line, device::Direction::up);
    }

    /// Relative, in the 2-norm.
    [[nodiscard]] double error(Index line, const std::function<Complex(Index)>& expected_of) {
        std::ranges::fill(values_, 0);
        copy(line, device::Direction::down);
        double wrong = 0;
        double whole = 0;
        for (Index i = 0; i < count_; ++i) {
            const Complex expected = expected_of(i);
            wrong += std::norm(Complex(part(i, 0), part(i, 1)) - expected);
            whole += std::norm(expected);
        }
        return std::sqrt(wrong / whole);
    }

private:
    [[nodiscard]] std::size_t element_size() const { return reals_in(side_.layout) * sizeof(Real); }

    [[nodiscard]] Real& part(Index i, int which) {
        return values_[side_.layout == FftLayout::interleaved ? 2 * i + which : which * count_ + i];
    }

    void copy(Index line, device::Direction direction) {
        const std::size_t rows = side_.step == 1 ? 1 : count_;
        const device::Strip strip{spec_.start_of(line, side_) * element_size(), count_ / rows * element_size(),
                                  side_.step * element_size(), rows};
        for (int plane = 0; plane < 2 && buffers_[plane].get(); ++plane) {
            device::enqueue_copy(device_.queue(), buffers_[plane].get(), strip,
                                 reinterpret_cast<std::byte*>(&part(0, plane)), direction, nullptr, device_.where());
            device_.finish();
        }
    }

    device::Device& device_;
    const PassSpec& spec_;
    const Side& side_;
    Index count_ = spec_.line_length(side_);
    std::array<device::Buffer, 2> buffers_;
    std::vector<Real> values_ = std::vector<Real>(2 * count_);
};

template <class Real>
void check_in(device::Device& device, const Pass& pass, double tolerance) {
    const PassSpec& spec = pass.spec();
    const Index lines = std::min(pass.slice(), spec.lines());
    const bool inverse = spec.to.layout == FftLayout::real;
    const Probe probe(spec.length, spec.is_real());
    const std::set<Index> sampled{0, lines / 2, lines - 1};
    const auto weight = [&](Index line) {
        const double size = 1 + static_cast<double>(line) / static_cast<double>(lines);
        return Complex(size, spec.is_real() ? 0 : 0.5);
    };
    const auto twiddle = [&](Index power) {
        return spec.twiddle_order == 0 ? 1 : std::polar(1.0, -2 * angle(power, spec.twiddle_order));
    };

    Specimen<Real> input(device, spec, spec.from, lines);
    std::optional<Specimen<Real>> apart;
    Specimen<Real>& output = spec.from == spec.to ? input : apart.emplace(device, spec, spec.to, lines);
    Scratch scratch(device);
    pass.reserve(scratch);
    for (const Index line : sampled)
        input.write(line, [&](Index i) { return weight(line) * (inverse ? probe.bin(i) : probe.sample(i)); });
    pass.enqueue({device.queue(), input.location(), output.location(),
                  inverse ? Direction::inverse : Direction::forward,
                  inverse ? 1 / static_cast<double>(spec.length) : 1},
                 scratch, lines);
    for (const Index line : sampled) {
        const double error = output.error(line, [&](Index i) {
            return weight(line) * (inverse ? probe.sample(i) : probe.bin(i) * twiddle(i * line));
        });
        if (!(error <= tolerance))
            throw Error(
                fmt::format("a new FFT of length {} gives a wrong answer to a known input on {} (relative error "
                            "{:.1e}). Its driver, {}, probably miscompiles the kernel: try another version.",
                            spec.length, device.where(), error, device.info().driver));
    }
}

} // namespace

void check_against_known_answer(device::Device& device, const Pass& pass) {
    if (pass.spec().precision == Precision::float64)
        check_in<double>(device, pass, 1e-13);
    else
        check_in<float>(device, pass, 1e-5);
}

} // namespace clfleet::fourier
