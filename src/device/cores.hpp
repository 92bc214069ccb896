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

/// How many cores the job has on this host: a launcher often binds a rank to one, while it may itself use them all.
unsigned count_job_cores();
/// Lets the calling thread run on all of those, if it is bound to a single core.
void leave_single_core();

/// Tells CPU drivers to start no more than `threads` workers, unless the user has. It has an effect only before the
/// process's first OpenCL call.
void limit_driver_threads(unsigned threads);

} // namespace clfleet::device
