#include "device/cores.hpp"

#include <sched.h>
#include <unistd.h>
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

#ifdef __linux__
namespace {

cpu_set_t job_cores() {
    cpu_set_t own{};
    cpu_set_t launcher{};
    sched_getaffinity(0, sizeof own, &own);
    sched_getaffinity(getppid(), sizeof launcher, &launcher);
    CPU_OR(&own, &own, &launcher);
    return own;
}

} // namespace

unsigned count_job_cores() {
    const cpu_set_t cores = job_cores();
    return CPU_COUNT(&cores);
}

void leave_single_core() {
    // A core may have two hardware threads.
    if (const cpu_set_t cores = job_cores(); allowed_cores().count <= 2)
        sched_setaffinity(0, sizeof cores, &cores);
}
#else
unsigned count_job_cores() {
    return allowed_cores().count;
}

void leave_single_core() {}
#endif

void limit_driver_threads(unsigned threads) {
    // Later PoCL releases have another name for it, which wins over this one.
    setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(threads).c_str(), /*overwrite=*/0);
}

} // namespace clfleet::device
