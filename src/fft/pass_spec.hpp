#pragma once

#include <clfleet/fft.hpp>

#include <compare>

namespace clfleet::fourier {

enum class Direction : std::uint8_t { forward, inverse };

/// Bytes of one real number.
constexpr std::size_t real_size(Precision precision) {
    return precision == Precision::float64 ? sizeof(double) : sizeof(float);
}
/// Real numbers that an element takes in one buffer.
constexpr Index reals_in(FftLayout layout) {
    return layout == FftLayout::interleaved ? 2 : 1;
}
constexpr Index bins_of_real(Index length) {
    return length / 2 + 1;
}

/// Whether it has no prime factor above 13.
constexpr bool is_smooth(Index number) {
    for (const Index prime : {2, 3, 5, 7, 11, 13})
        while (number % prime == 0)
            number /= prime;
    return number == 1;
}

/// Where one buffer's share of the data starts.
struct Plane {
    cl_mem buffer = nullptr;
    /// See device::Buffer::host.
    std::byte* host = nullptr;
    /// In real numbers.
    Index offset = 0;
};
/// The second plane is for planar data.
using Location = std::array<Plane, 2>;

/// How the lines of a pass lie in its input or its output. Distances are in elements.
struct Side {
    FftLayout layout = FftLayout::interleaved;
    /// From one element of a line to the next.
    Index step = 1;
    /// For each of PassSpec::extents.
    std::vector<Index> strides;

    auto operator<=>(const Side&) const = default;
};

/// A transform of many lines along one axis. A real side has `length` elements in a line, and the other side then
/// has half as many and one. A pass of length 1 is a copy.
struct PassSpec {
    Precision precision = Precision::float32;
    Index length = 1;
    /// The other axes, slowest first. They number the lines.
    std::vector<Index> extents;
    Side from;
    Side to;
    /// If not 0, bin k of line l is multiplied by the (k l)th power of the root of unity of this order.
    Index twiddle_order = 0;
    /// It runs only forwards and unscaled, which saves three multiplications for each number.
    bool plain = false;

    [[nodiscard]] Index lines() const;
    [[nodiscard]] bool is_real() const { return from.layout == FftLayout::real || to.layout == FftLayout::real; }
    /// Elements in one of the side's lines.
    [[nodiscard]] Index line_length(const Side& side) const {
        return is_real() && side.layout != FftLayout::real ? bins_of_real(length) : length;
    }
    /// The line's first element.
    [[nodiscard]] Index start_of(Index line, const Side& side) const;
    /// One more than the furthest element of the first `count` lines, at most.
    [[nodiscard]] Index reach(const Side& side, Index count) const;
    /// Adds an axis that is faster than those so far, merged with the last where both sides allow.
    void add_axis(Index extent, Index from_stride, Index to_stride);

    auto operator<=>(const PassSpec&) const = default;
};

} // namespace clfleet::fourier
