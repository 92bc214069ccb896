#pragma once

#include "stencil/stepper.hpp"

#include <future>

namespace clfleet::stencil {

/// Copies the evolving fields aside on their devices, and from there hands them to the user on another thread.
class SnapshotTaker {
public:
    /// Local. `problem` and `receive` must outlive it; `receive` may be empty.
    SnapshotTaker(Fleet fleet, const Problem& problem, const std::function<void(const Snapshot&)>& receive);

    /// Waits for the snapshot before it, but not for this one. Collective.
    void take(const Stepper& stepper);
    /// Waits for the last snapshot. If receiving it threw on any rank, throws on all. Collective.
    void finish();

private:
    /// A piece of one field.
    struct Copy {
        const device::Device* device;
        std::size_t field;
        Interval slices;
        device::Buffer buffer;
        device::Event made;
    };

    void copy_aside(const runtime::Piece& piece, std::span<const Use> uses);
    void deliver(Index step);

    Fleet fleet_;
    const Problem& problem_;
    const std::function<void(const Snapshot&)>& receive_;
    std::vector<Copy> copies_;
    std::vector<std::vector<std::byte>> host_;
    /// Last, so that its destructor waits while the rest is still there.
    std::future<void> delivery_;
};

} // namespace clfleet::stencil
