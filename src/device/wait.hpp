#pragma once

#include "device/handle.hpp"

#include <chrono>
#include <string_view>

namespace clfleet::device {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Paces a polling loop: yields at first, then sleeps for a small fraction of the time already waited. A long wait
/// therefore costs almost no processor time, and no wait is much prolonged.
class Backoff {
public:
    using Clock = device::Clock;

    void pause() const;
    /// Call when the loop has made progress.
    void reset() { start_ = Clock::now(); }
    [[nodiscard]] Clock::duration waited() const { return Clock::now() - start_; }

private:
    Clock::time_point start_ = Clock::now();
};

/// Whether the event has completed. Its queue must have been flushed. Throws OpenClError if its command failed.
bool is_complete(cl_event event, std::string_view where = {});

/// An event, already flushed, that completes after all that is on the queue now.
Event mark(cl_command_queue queue, std::string_view where = {});

} // namespace clfleet::device
