#pragma once

#include "device/device.hpp"
#include "fft/lanes.hpp"
#include "fft/pass_source.hpp"

#include <map>
#include <optional>

namespace clfleet::fourier {

/// The working memory of transforms that run one after another on a device.
class Scratch {
public:
    enum Slot : std::uint8_t { temporary, staged, between_passes };

    explicit Scratch(device::Device& device) : device_(&device) {}

    [[nodiscard]] device::Device& device() const { return *device_; }
    /// Makes the slot at least this large. Throws Error if memory runs out.
    void reserve(Slot slot, std::size_t size);
    [[nodiscard]] cl_mem operator[](Slot slot) const { return buffers_[slot].get(); }

private:
    device::Device* device_;
    std::array<device::Buffer, 3> buffers_;
};

/// What differs from one run of a pass to the next.
struct Call {
    cl_command_queue queue = nullptr;
    Location from;
    Location to;
    Direction direction = Direction::forward;
    double scale = 1;
    /// The number of the first line, for PassSpec::twiddle_order.
    Index twiddle_line = 0;
};

/// The first `count` powers of the forward root of unity of this order, as pairs of reals on the device.
device::Memory roots_of_unity(const device::Device& device, Precision precision, Index order, Index count);

/// A PassSpec built for one device. Unless it is plain, it serves both directions of a complex transform.
class Pass {
public:
    /// Takes what it can from the disk cache, and checks kernels that are new against a known answer. Throws Error.
    Pass(device::Device& device, PassSpec spec);

    [[nodiscard]] const PassSpec& spec() const { return spec_; }
    /// The lines that a slice takes, and that the check of a new pass runs.
    [[nodiscard]] Index slice() const { return slice_; }
    void reserve(Scratch& scratch) const;
    /// Enqueues the slices that hold the first `lines` lines.
    void enqueue(const Call& call, const Scratch& scratch, Index lines) const;

private:
    struct Launch {
        Step step;
        device::KernelHandle kernel;
    };

    /// Each returns what identifies the code that it has built.
    std::string build_lanes(const device::Device& device);
    std::string build_recipe(const device::Device& device);
    void set_arguments(const Launch& launch, const Call& call, const Scratch& scratch, Interval lines) const;

    PassSpec spec_;
    Index slice_ = 1;
    /// In place of the launches.
    std::optional<LaneFft> lanes_;
    std::vector<Launch> launches_;
    std::vector<device::Memory> tables_;
    device::Memory roots_;
    std::size_t temporary_bytes_ = 0;
    /// For steps in the middle that work in place on the data, which is not where VkFFT believes.
    std::size_t staged_bytes_ = 0;
};

/// The passes that were built lately.
class PassCache {
public:
    [[nodiscard]] std::shared_ptr<const Pass> get(device::Device& device, const PassSpec& spec);

private:
    std::map<std::pair<const device::Device*, PassSpec>, std::shared_ptr<const Pass>> passes_;
};

} // namespace clfleet::fourier
