// A one-line progress bar on standard error.
#pragma once

#include <chrono>
#include <cstdint>

namespace clfleet::cli {

class ProgressBar {
public:
    /// Shows nothing unless `wanted` and standard error is a terminal.
    ProgressBar(bool wanted, std::uint64_t total_steps);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    /// Erases the bar.
    ~ProgressBar();

    [[nodiscard]] bool visible() const { return visible_; }

    /// Redraws at most ten times a second. The first call sets the point from which the time left is estimated.
    void show(std::uint64_t steps_done);

private:
    using Clock = std::chrono::steady_clock;

    bool visible_;
    std::uint64_t total_steps_;
    std::uint64_t first_step_ = 0;
    Clock::time_point first_drawn_;
    Clock::time_point last_drawn_;
};

} // namespace clfleet::cli
