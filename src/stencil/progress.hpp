#pragma once

#include "device/device.hpp"

#include <clfleet/shape.hpp>

#include <chrono>
#include <deque>
#include <functional>

namespace clfleet::stencil {

/// Tells the user how many steps a device has finished, which is fewer than have been enqueued. Local.
class Progress {
public:
    /// `device` and `report` must outlive it. With an empty `report` it does nothing.
    Progress(const device::Device& device, Index cells, const std::function<void(Index)>& report);

    /// Call after enqueueing that many more steps.
    void add(Index steps);
    /// Waits for all of them.
    void finish();

private:
    using Clock = std::chrono::steady_clock;
    struct Mark {
        device::Event reached;
        Index steps;
    };

    void mark();
    void collect(std::size_t marks_to_leave);

    const device::Device& device_;
    const std::function<void(Index)>& report_;
    Index steps_between_marks_;
    Index enqueued_ = 0;
    Index marked_ = 0;
    std::deque<Mark> marks_;
    Clock::time_point reported_ = Clock::now();
};

} // namespace clfleet::stencil
