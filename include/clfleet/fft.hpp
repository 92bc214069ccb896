// Fourier transforms with NumPy's conventions: on arrays, across the fleet, or on a caller's own OpenCL buffers.
#pragma once

#include <clfleet/array.hpp>

#include <complex>
#include <memory>
#include <optional>
#include <vector>

namespace clfleet {

namespace fourier {
class ArrayPlan;
class QueuePlan;
} // namespace fourier

/// Which direction divides by the number of points: as NumPy's `norm`, or neither.
enum class FftNorm : std::uint8_t { backward, ortho, forward, none };

struct FftOptions {
    /// How many of the last axes are transformed; those before them are a batch. By default all.
    std::optional<int> axes;
    /// A real signal's last extent, where the arrays leave it open: in `irfft` and in place. By default the even one.
    std::optional<Index> length;
    FftNorm norm = FftNorm::backward;
    /// The spectrum has its first two axes exchanged, which halves the messages between devices. All axes, two or
    /// more, must be transformed.
    bool transposed = false;
};

/// numpy.fft.fftn of a real or complex array, float or double, in the same precision. Collective, like the next
/// three, and throws Error.
[[nodiscard]] AnyArray fft(const AnyArray& signal, const FftOptions& options = {});
/// numpy.fft.ifftn.
[[nodiscard]] AnyArray ifft(const AnyArray& spectrum, const FftOptions& options = {});
/// numpy.fft.rfftn: a last axis of `n` reals gives `n / 2 + 1` bins.
[[nodiscard]] AnyArray rfft(const AnyArray& signal, const FftOptions& options = {});
/// numpy.fft.irfftn. The bins are cut or padded with zeros to suit `options.length`.
[[nodiscard]] AnyArray irfft(const AnyArray& spectrum, const FftOptions& options = {});

template <class T>
using RealOf = decltype(std::real(T{}));

template <class T>
[[nodiscard]] auto fft(const Array<T>& signal, const FftOptions& options = {}) {
    return Array<std::complex<RealOf<T>>>(fft(AnyArray(signal), options));
}
template <class T>
[[nodiscard]] auto ifft(const Array<T>& spectrum, const FftOptions& options = {}) {
    return Array<std::complex<RealOf<T>>>(ifft(AnyArray(spectrum), options));
}
template <std::floating_point T>
[[nodiscard]] auto rfft(const Array<T>& signal, const FftOptions& options = {}) {
    return Array<std::complex<T>>(rfft(AnyArray(signal), options));
}
template <class T>
[[nodiscard]] auto irfft(const Array<T>& spectrum, const FftOptions& options = {}) {
    return Array<RealOf<T>>(irfft(AnyArray(spectrum), options));
}

/// A signal or a spectrum: one array of complex or real numbers, or what `planar` returns.
struct FftArrays {
    FftArrays(const AnyArray& array) : planes{array} {}

    std::vector<AnyArray> planes;
};

/// Complex numbers whose parts lie in two real arrays.
[[nodiscard]] inline FftArrays planar(const AnyArray& real, const AnyArray& imaginary) {
    FftArrays both(real);
    both.planes.push_back(imaginary);
    return both;
}

/// A transform that keeps its kernels and working memory, which each direction gets at its first call. The arrays
/// give the shape, the precision and the layouts; a real signal has `n / 2 + 1` bins on its last axis. Calls are
/// collective, may return before the devices have finished, and throw Error. Copies share the plan.
class FftPlan {
public:
    /// Out of place: each direction leaves its input unchanged. Local.
    explicit FftPlan(const FftArrays& signal, const FftArrays& spectrum, const FftOptions& options = {});
    /// In place. A real array has `2 * (n / 2 + 1)` elements on its last axis: `n` samples and padding, or the bins'
    /// real and imaginary parts in turn. Local.
    explicit FftPlan(const FftArrays& data, const FftOptions& options = {}) : FftPlan(data, data, options) {}

    /// In complex numbers, with the first two axes exchanged if the plan is transposed. Local.
    [[nodiscard]] Shape spectrum_shape() const;

    /// On the arrays that the plan was made with.
    void forward() const;
    void inverse() const;
    /// On other arrays of the same shapes and types.
    void forward(const FftArrays& signal, const FftArrays& spectrum) const;
    void inverse(const FftArrays& spectrum, const FftArrays& signal) const;
    void forward(const FftArrays& data) const { forward(data, data); }
    void inverse(const FftArrays& data) const { inverse(data, data); }

private:
    std::shared_ptr<fourier::ArrayPlan> state_;
};

enum class FftLayout : std::uint8_t { interleaved, planar, real };
enum class Precision : std::uint8_t { float32, float64 };

/// How a signal or a spectrum lies in a caller's buffers.
struct FftStorage {
    FftLayout layout = FftLayout::interleaved;
    /// For each axis, the real or complex numbers from one index to the next. By default row-major without gaps,
    /// except for the padding of a real signal in place.
    std::vector<Index> strides;
};

struct BufferFft {
    /// The signal's, slowest axis first.
    Shape shape;
    /// As in FftOptions.
    std::optional<int> axes;
    Precision precision = Precision::float32;
    FftStorage signal;
    FftStorage spectrum;
    bool in_place = true;
    FftNorm norm = FftNorm::backward;
};

/// `imaginary` is for the planar layout.
struct FftBuffers {
    FftBuffers(cl_mem only_or_real, cl_mem imaginary_parts = nullptr)
        : buffer(only_or_real), imaginary(imaginary_parts) {}

    cl_mem buffer;
    cl_mem imaginary;
};

/// A transform on a caller's own in-order queue and buffers, with no fleet and no MPI. Calls enqueue and return,
/// except that the first in each direction builds the kernels. One thread at a time may call. All throw Error.
class BufferFftPlan {
public:
    BufferFftPlan(cl_command_queue queue, const BufferFft& transform);

    void forward(const FftBuffers& signal, const FftBuffers& spectrum) const;
    void inverse(const FftBuffers& spectrum, const FftBuffers& signal) const;
    void forward(const FftBuffers& data) const { forward(data, data); }
    void inverse(const FftBuffers& data) const { inverse(data, data); }

private:
    std::shared_ptr<fourier::QueuePlan> state_;
};

} // namespace clfleet
