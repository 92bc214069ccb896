#pragma once

#include "device/wait.hpp"
#include "kernel/check/evidence.hpp"
#include "kernel/check/schedule.hpp"
#include "kernel/check/workbench.hpp"
#include "kernel/device_kernel.hpp"

#include <deque>

namespace clfleet::kernel {

/// A launch that is about to run.
struct Candidate {
    const runtime::Task& task;
    runtime::Work& work;
    const Call& call;
    /// One for each of this rank's devices.
    std::deque<DeviceKernel>& kernels;
    CheckSchedule& schedule;
};

/// Where a check looks for far accesses: off centre, so that a mirrored or transposed index is far away.
Index far_index(const plan::Indices& launch);

/// Checks the windows of a program's launches, and keeps the time that this takes a small share of the whole.
class Checker {
public:
    explicit Checker(runtime::FleetState& fleet) : fleet_(fleet), benches_(fleet.devices().size()) {}

    /// Checks the launch if it is due. Collective. Throws Error, on all ranks, for an access outside a window.
    void consider(const Candidate& launch);

    /// Shows this rank's pieces, one at a time, to the function that it is given.
    using Pieces = std::function<void(const std::function<void(const Evidence::Piece&)>&)>;
    /// The same for a launch that its caller divides and whose data it holds.
    void consider(const Candidate& launch, const Pieces& pieces);

private:
    using Clock = device::Clock;

    [[nodiscard]] bool is_divided(const runtime::Task& task);
    [[nodiscard]] bool can_afford(const CheckRecord& record);
    template <class Work>
    void if_due(const Candidate& launch, const Work& work);
    void check(const Candidate& launch, CheckRecord& record, const Pieces& pieces, Clock::time_point start);
    void check_first(const Candidate& launch, CheckRecord& record, const Pieces& pieces);
    /// Calls `look` with an Inspection of each piece. If it throws on one rank, all throw.
    template <class Look>
    void inspect(const Candidate& launch, const Pieces& pieces, const Look& look);
    [[nodiscard]] Workbench& bench(std::size_t device_number);

    runtime::FleetState& fleet_;
    std::vector<std::unique_ptr<Workbench>> benches_;
    Clock::time_point made_ = Clock::now();
    /// On checks other than a launch's first.
    double seconds_spent_ = 0;
};

} // namespace clfleet::kernel
