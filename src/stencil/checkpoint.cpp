// When a run saves its state.
#include "device/wait.hpp"
#include "stencil/checkpoint_file.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clfleet {
namespace {

using device::Clock;
using device::seconds_since;

/// Cuts a run into legs, after each of which it may save. Rank 0's clock decides for all.
class Schedule {
public:
    Schedule(const Fleet& fleet, const Checkpointing& saving) : fleet_(fleet), saving_(saving) {}

    [[nodiscard]] Index leg_after(Index done) const {
        return saving_.every > 0 ? saving_.every - done % saving_.every : leg_;
    }

    /// Ends a leg. Collective.
    [[nodiscard]] bool save_is_due() {
        if (saving_.every > 0)
            return true;
        fleet_.finish();
        const double interval = std::max(saving_.seconds, 20 * seconds_to_save_);
        // Legs of half an interval keep saves near their time. A short leg says little about a long one.
        const double factor = std::min(interval / 2 / std::max(seconds_since(leg_began_), 1e-9), 4.0);
        leg_ = std::stoll(
            fleet_.broadcast(std::to_string(std::max(std::llround(static_cast<double>(leg_) * factor), 1LL))));
        leg_began_ = Clock::now();
        return !fleet_.broadcast(seconds_since(last_saved_) >= interval ? "due" : "").empty();
    }

    void saved() {
        seconds_to_save_ = seconds_since(leg_began_);
        leg_began_ = last_saved_ = Clock::now();
    }

private:
    const Fleet& fleet_;
    const Checkpointing& saving_;
    Index leg_ = 4;
    double seconds_to_save_ = 0;
    Clock::time_point leg_began_ = Clock::now();
    Clock::time_point last_saved_ = leg_began_;
};

/// A job that fails at once, say on a misspelt rule, must not keep its folder from the corrected one.
Stepped first_leg(const SteppedJob& job, Index count, const stencil::CheckpointFile& claim) {
    try {
        return job.advance(0, count);
    } catch (...) {
        claim.withdraw();
        throw;
    }
}

} // namespace

Stepped run_with_checkpoints(const Fleet& fleet, const SteppedJob& job, Index steps, const Checkpointing& saving) {
    if (steps < 0 || saving.every < 0)
        throw Error(
            fmt::format("cannot take {} steps and save every {}: neither may be negative.", steps, saving.every));
    if (saving.folder.empty())
        return job.advance(0, steps);

    stencil::CheckpointFile file(fleet, saving.folder, job);
    const std::optional<Index> restored = file.restore(steps);
    if (!restored)
        file.save(0);
    const Index start = restored.value_or(0);
    Stepped result{.resumed_from = start};
    Schedule schedule(fleet, saving);
    for (Index done = start; done < steps;) {
        const Index count = std::min(schedule.leg_after(done), steps - done);
        const Stepped leg = done == 0 ? first_leg(job, count, file) : job.advance(done, count);
        done += leg.converged ? leg.steps : count;
        result = {done - start, leg.converged, leg.change ? leg.change : result.change, leg.tuning, start};
        if (leg.converged)
            break; // unsaved, or the same command would go on from here
        if (done == steps || schedule.save_is_due()) {
            file.save(done);
            schedule.saved();
        }
    }
    return result;
}

} // namespace clfleet
