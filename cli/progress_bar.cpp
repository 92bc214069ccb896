#include "progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include <sys/ioctl.h>
#include <unistd.h>

namespace clfleet::cli {
namespace {

/// Failing to draw is no reason to stop a job.
void replace_line(const std::string& text) {
    static_cast<void>(std::fputs(("\r" + text + "\033[K").c_str(), stderr));
}

std::size_t terminal_columns() {
    winsize size{};
    return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

} // namespace

ProgressBar::ProgressBar(bool wanted, std::uint64_t total_steps)
    : visible_(wanted && total_steps > 0 && ::isatty(STDERR_FILENO) != 0), total_steps_(total_steps) {}

ProgressBar::~ProgressBar() {
    if (last_drawn_ != Clock::time_point{})
        replace_line("");
}

void ProgressBar::show(std::uint64_t steps_done) {
    constexpr std::size_t bar_columns = 30;
    const Clock::time_point now = Clock::now();
    if (!visible_ || now - last_drawn_ < std::chrono::milliseconds(100))
        return;
    if (last_drawn_ == Clock::time_point{}) {
        first_drawn_ = now;
        first_step_ = steps_done;
    }
    last_drawn_ = now;

    const double share = static_cast<double>(steps_done) / static_cast<double>(total_steps_);
    const std::string bar(static_cast<std::size_t>(share * bar_columns), '#');
    std::string line = fmt::format("[{:.<{}}] {:3}%  step {} of {}", bar, bar_columns, static_cast<int>(share * 100),
                                   steps_done, total_steps_);
    if (steps_done > first_step_) {
        const std::chrono::duration<double> pace = (now - first_drawn_) / static_cast<double>(steps_done - first_step_);
        const auto left = static_cast<std::uint64_t>(pace.count() * static_cast<double>(total_steps_ - steps_done));
        line += fmt::format("  {}:{:02} left", left / 60, left % 60);
    }
    replace_line(line.substr(0, terminal_columns() - 1));
}

} // namespace clfleet::cli
