#include "transport/copy_crew.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>

namespace clfleet::transport {
namespace {

constexpr std::size_t piece_size = 128 << 10;
constexpr std::size_t smallest_shared_copy = 1 << 20;
constexpr int largest_crew = 8;
/// Longer than the gap between the chunks of a transfer, so that helpers need no waking in the middle of one.
constexpr std::chrono::microseconds alertness{500};

// A launcher often binds a rank to one core, while the launcher itself may use all the cores of the job.
#ifdef __linux__
cpu_set_t job_cores() {
    cpu_set_t own{};
    cpu_set_t launcher{};
    sched_getaffinity(0, sizeof own, &own);
    sched_getaffinity(getppid(), sizeof launcher, &launcher);
    CPU_OR(&own, &own, &launcher);
    return own;
}

int count_job_cores() {
    const cpu_set_t cores = job_cores();
    return CPU_COUNT(&cores);
}

void use_job_cores() {
    const cpu_set_t cores = job_cores();
    sched_setaffinity(0, sizeof cores, &cores);
}
#else
int count_job_cores() {
    return static_cast<int>(std::thread::hardware_concurrency());
}

void use_job_cores() {}
#endif

} // namespace

CopyCrew::~CopyCrew() {
    {
        const std::lock_guard lock(mutex_);
        dismissed_ = true;
    }
    wake_.notify_all();
    for (std::thread& helper : helpers_)
        helper.join();
}

void CopyCrew::hire() {
    hired_ = true;
    for (int members = 1; members < std::min(largest_crew, count_job_cores() / ranks_on_host_); ++members)
        helpers_.emplace_back([this] { serve(); });
}

void CopyCrew::copy(std::byte* to, const std::byte* from, std::size_t size) {
    if (size >= smallest_shared_copy && !hired_)
        hire();
    if (size < smallest_shared_copy || helpers_.empty()) {
        std::memcpy(to, from, size);
        return;
    }
    to_ = to;
    from_ = from;
    size_ = size;
    unfinished_ = static_cast<std::ptrdiff_t>((size + piece_size - 1) / piece_size);
    {
        const std::lock_guard lock(mutex_);
        unclaimed_ = unfinished_.load();
    }
    wake_.notify_all();
    copy_pieces();
    while (unfinished_ > 0)
        std::this_thread::yield();
}

void CopyCrew::copy_pieces() {
    for (std::ptrdiff_t left = unclaimed_; left > 0; left = unclaimed_) {
        if (!unclaimed_.compare_exchange_weak(left, left - 1))
            continue;
        const std::size_t offset = (left - 1) * piece_size;
        std::memcpy(to_ + offset, from_ + offset, std::min(piece_size, size_ - offset));
        --unfinished_;
    }
}

void CopyCrew::serve() {
    using Clock = std::chrono::steady_clock;
    use_job_cores();
    for (;;) {
        copy_pieces();
        for (const auto idle = Clock::now(); unclaimed_ == 0 && Clock::now() - idle < alertness;)
            std::this_thread::yield();
        if (unclaimed_ > 0)
            continue;
        std::unique_lock lock(mutex_);
        wake_.wait(lock, [this] { return dismissed_ || unclaimed_ > 0; });
        if (dismissed_)
            return;
    }
}

} // namespace clfleet::transport
