// A pass on a CPU, by one kernel of our own. VkFFT's kernels are several times slower there, and each new length and
// layout takes seconds to compile.
#pragma once

#include "device/device.hpp"
#include "fft/pass_spec.hpp"

namespace clfleet::fourier {

struct Call;

class LaneFft {
public:
    /// For lines that are not far too long for a core's cache.
    [[nodiscard]] static bool suits(const device::Device& device, const PassSpec& spec);

    LaneFft(const device::Device& device, const PassSpec& spec);

    [[nodiscard]] std::size_t scratch_bytes() const { return workers_ * bundles_ * bundle_bytes_; }
    /// Equal for equal code.
    [[nodiscard]] static std::string_view source();
    /// For the first `lines` of the same `spec`.
    void enqueue(const device::Device& device, const PassSpec& spec, const Call& call, cl_mem scratch,
                 Index lines) const;

private:
    device::KernelHandle kernel_;
    /// The length of the convolution that serves a large prime factor, or 0.
    Index padded_;
    device::Memory places_;
    device::Memory roots_;
    device::Memory convolution_;
    /// Scratch for eight lines.
    std::size_t bundle_bytes_;
    /// How many such a work-item takes at once.
    std::size_t bundles_;
    std::size_t workers_;
};

} // namespace clfleet::fourier
