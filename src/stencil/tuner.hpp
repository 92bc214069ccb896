#pragma once

#include "device/cache.hpp"
#include "stencil/choices.hpp"
#include "stencil/search.hpp"
#include "stencil/stepper.hpp"

namespace clfleet::stencil {

/// Chooses the schedule. It starts from a model, or from what earlier runs found. Every schedule gives the same bytes,
/// so it then tries others on the run's own steps, as far as the run is long enough to pay for that.
/// Calls are collective, and all ranks decide alike.
class Tuner {
public:
    /// Takes that many steps with the stepper's present schedule.
    using Advance = std::function<void(Index steps)>;

    /// `problem` and `stepper` must outlive it.
    Tuner(Fleet fleet, const Problem& problem, Stepper& stepper);

    /// Gives the stepper the best schedule known for a run of `steps` steps.
    void begin(Index steps);
    /// Takes up to `available` steps in trials, and returns how many. `certain` is how many the whole run is sure to
    /// have, those already taken included.
    Index explore(Index available, Index certain, const Advance& advance);

private:
    /// What all ranks know of one choice.
    struct Agreed {
        int steps = 0;
        double seconds = 0;
    };

    void agree();
    [[nodiscard]] int most_passes(int choice) const;
    [[nodiscard]] Search first_search() const;
    [[nodiscard]] std::string record_key() const;
    [[nodiscard]] Schedule schedule(Tuning tuning) const;
    [[nodiscard]] Index trial_steps(Tuning tuning) const;
    [[nodiscard]] std::optional<Tuning> affordable_trial(Index available, Index certain) const;
    void follow(Tuning tuning);
    double time_steps(Tuning tuning, const Advance& advance);

    Fleet fleet_;
    const Problem& problem_;
    Stepper& stepper_;
    device::Cache cache_;
    Index slices_each_;
    std::vector<Target> targets_;
    /// For each of this rank's devices.
    std::vector<std::vector<Choice>> choices_;
    std::vector<Agreed> agreed_;
    std::vector<bool> built_;
    Search search_;
    /// For one step of the best tuning: the model's until `measured_`.
    double step_seconds_ = 0;
    bool measured_ = false;
    double build_seconds_;
    double spent_seconds_ = 0;
};

} // namespace clfleet::stencil
