#pragma once

#include "fft/pass.hpp"

namespace clfleet::fourier {

/// How an array lies in memory.
struct View {
    FftLayout layout = FftLayout::interleaved;
    /// In elements.
    std::array<Index, Shape::max_axes> strides{};

    /// Row-major, without gaps.
    static View dense(FftLayout layout, const Shape& shape);
    /// The same for an array that is stored with its first two axes exchanged.
    static View transposed(FftLayout layout, const Shape& shape);

    bool operator==(const View&) const = default;
};

[[nodiscard]] Shape with_extent(const Shape& shape, int axis, Index extent);
[[nodiscard]] Shape with_first_axes_exchanged(const Shape& shape);
/// The shape of a real signal's spectrum.
[[nodiscard]] Shape halved(const Shape& signal);

/// Where the data lies between passes.
enum class Via : std::uint8_t { output, input, scratch };

/// A transform on one device. With no axes it is a copy; otherwise a real view belongs to the last axis.
struct TransformSpec {
    Precision precision = Precision::float32;
    /// The signal's.
    Shape shape;
    Interval axes;
    View from;
    View to;
    Via via = Via::output;
    /// See PassSpec for these two.
    Index twiddle_order = 0;
    bool plain = false;
};

/// A pass for each axis.
class Transform {
public:
    /// Reserves what it needs in `scratch`, which must outlive it. Throws Error.
    Transform(const TransformSpec& spec, Scratch& scratch, PassCache& cache);

    void enqueue(const Call& call) const;

private:
    std::vector<std::shared_ptr<const Pass>> passes_;
    const Scratch* scratch_;
    Via via_;
};

} // namespace clfleet::fourier
