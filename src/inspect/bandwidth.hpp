#pragma once

#include "device/device.hpp"
#include "transport/channel.hpp"

#include <clfleet/inspect.hpp>

namespace clfleet::inspect {

/// A kernel that copies, on one device.
class CopyTrial {
public:
    /// Builds and runs the kernel once. Throws Error if that fails or gives a wrong answer.
    explicit CopyTrial(device::Device& device);

    /// Fills in the three bandwidths. Throws Error.
    void measure(DeviceReport& report) const;

private:
    void copy(const device::Buffer& from, const device::Buffer& to) const;
    void upload(const device::Buffer& to, const void* bytes, std::size_t size) const;
    void download(const device::Buffer& from, void* bytes, std::size_t size) const;

    device::Device& device_;
    device::KernelHandle kernel_;
};

/// Bytes a second from this rank's host memory to the next rank's, while all send. Collective.
double link_bandwidth(transport::Channel& channel);

} // namespace clfleet::inspect
