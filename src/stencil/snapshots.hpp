#pragma once

#include "device/pages.hpp"
#include "stencil/snapshot_files.hpp"

#include <future>

namespace clfleet::stencil {

/// Copies the evolving fields aside on their devices, and from there hands them to the user, and to files, on another
/// thread.
class SnapshotTaker {
public:
    /// Collective. `problem` and `options` must outlive it.
    SnapshotTaker(Fleet fleet, const Problem& problem, const Stepping& options);

    /// Waits for the snapshot before it, but not for this one. Collective.
    void take(const Stepper& stepper);
    /// Call between rounds, so that files get their names soon after they are written. Collective.
    void tend(Index step);
    /// Waits for the last snapshot. If receiving it threw on any rank, throws on all. Collective.
    void finish();

private:
    /// A piece of one field.
    struct Copy {
        device::Device* device;
        std::size_t field;
        Interval slices;
        device::Buffer buffer;
        device::Event made;
    };

    void copy_aside(const runtime::Piece& piece, std::span<const Use> uses);
    void deliver(Index step);
    void await_delivery();
    void publish();

    Fleet fleet_;
    const Problem& problem_;
    const Stepping& options_;
    std::vector<Copy> copies_;
    std::vector<device::Pages> host_;
    std::optional<SnapshotFiles> files_;
    /// While the files are being written: their step, and the next at which to ask the ranks whether they are done.
    std::optional<Interval> writing_;
    /// Last, so that its destructor waits while the rest is still there.
    std::future<void> delivery_;
};

} // namespace clfleet::stencil
