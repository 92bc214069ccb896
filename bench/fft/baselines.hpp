// Other FFT libraries, in single precision. Each function plans and returns a function that starts the transform.
#pragma once

#include "device/device.hpp"

#include <clfleet/fft.hpp>

#include <functional>

namespace clfleet::bench {

using Transformer = std::function<void()>;

/// Forward and in place, unless it is real.
struct FftWork {
    Shape shape;
    /// The last axes, which are transformed.
    int axes = 1;
    FftLayout layout = FftLayout::interleaved;
    bool inverse = false;

    [[nodiscard]] Index batch() const { return Shape(shape.extents().first(shape.axes() - axes)).size(); }
    /// Of the transformed axes, fastest first.
    [[nodiscard]] std::vector<std::size_t> lengths() const {
        return {shape.extents().rbegin(), shape.extents().rbegin() + axes};
    }
};

/// `buffers` are the data, its two planes, or the real signal and its spectrum. Null where clFFT refuses.
Transformer plan_clfft(const device::Device& device, const FftWork& work, std::vector<cl_mem> buffers);

/// For interleaved or forward real work. With `skip_last`, the last axis is left alone.
Transformer plan_vkfft(const device::Device& device, const FftWork& work, const std::vector<cl_mem>& buffers,
                       bool skip_last = false);

/// For interleaved work, on host memory of its own.
Transformer plan_fftw(const FftWork& work, unsigned threads);
/// For a cube on all ranks, with `threads` each.
Transformer plan_fftw_mpi(Index side, bool transposed, unsigned threads);

} // namespace clfleet::bench
