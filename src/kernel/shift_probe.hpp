#pragma once

#include "device/device.hpp"

namespace clfleet::kernel {

/// Whether a kernel on this device may move a pointer out of its buffer and index back in, which OpenCL does not
/// promise. Each kind of device is tried once, and the answer is kept in the disk cache.
bool can_shift_pointers(device::Device& device);

} // namespace clfleet::kernel
