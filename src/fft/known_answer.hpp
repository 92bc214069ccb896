#pragma once

#include "fft/pass.hpp"

namespace clfleet::fourier {

/// Runs the pass's first slice on buffers of its own, and throws Error unless its first, middle and last lines give
/// the spectrum that a formula predicts. Compilers have been known to break VkFFT's kernels.
void check_against_known_answer(device::Device& device, const Pass& pass);

} // namespace clfleet::fourier
