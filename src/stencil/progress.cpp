#include "stencil/progress.hpp"

#include "device/wait.hpp"

#include <algorithm>

namespace clfleet::stencil {

Progress::Progress(const device::Device& device, Index cells, const std::function<void(Index)>& report)
    : device_(device), report_(report),
      // A mark costs as much as a launch, so small grids get few.
      steps_between_marks_(std::min<Index>((Index{1} << 27) / std::max<Index>(cells, 1), 256)) {}

void Progress::add(Index steps) {
    constexpr std::size_t longest_lead = 16;
    enqueued_ += steps;
    if (report_ && enqueued_ - marked_ >= steps_between_marks_) {
        mark();
        collect(longest_lead);
    }
}

void Progress::finish() {
    if (!report_)
        return;
    mark();
    collect(0);
    report_(enqueued_);
}

void Progress::mark() {
    marks_.push_back({device::mark(device_.queue(), device_.where()), enqueued_});
    marked_ = enqueued_;
}

void Progress::collect(std::size_t marks_to_leave) {
    while (!marks_.empty() && (marks_.size() > marks_to_leave || device::is_complete(marks_.front().reached.get()))) {
        device_.wait(marks_.front().reached);
        if (Clock::now() - reported_ >= std::chrono::milliseconds(100)) {
            report_(marks_.front().steps);
            reported_ = Clock::now();
        }
        marks_.pop_front();
    }
}

} // namespace clfleet::stencil
