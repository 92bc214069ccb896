#include "device/cores.hpp"

#include <sched.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>

namespace clfleet::device {

Cores allowed_cores() {
#ifdef __linux__
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return {static_cast<std::uint64_t>(CPU_COUNT(&set)), XXH3_64bits(&set, sizeof set)};
#endif
    return {std::max(std::thread::hardware_concurrency(), 1U)};
}

void limit_driver_threads(unsigned threads) {
    // Later PoCL releases have another name for it, which wins over this one.
    setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(threads).c_str(), /*overwrite=*/0);
}

} // namespace clfleet::device
