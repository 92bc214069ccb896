#pragma once

#include <cstdint>

namespace clfleet::device {

/// The cores that this process may run on.
struct Cores {
    std::uint64_t count = 1;
    /// Equal for processes of one host that have the same ones.
    std::uint64_t identity = 0;
};

Cores allowed_cores();

/// Tells CPU drivers to start no more than `threads` workers, unless the user has. It has an effect only before the
/// process's first OpenCL call.
void limit_driver_threads(unsigned threads);

} // namespace clfleet::device
