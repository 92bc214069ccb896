#pragma once

#include "device/cache.hpp"
#include "stencil/choices.hpp"
#include "stencil/search.hpp"
#include "stencil/stepper.hpp"

#include <chrono>

namespace clfleet::stencil {

/// Chooses the schedule. It starts from a model, or from what earlier runs found. Every schedule gives the same bytes,
/// so it then tries others on the run's own steps, as far as the run is long enough to pay for that.
/// Calls are collective, and all ranks decide alike.
class Tuner {
public:
    /// Takes that many steps with the stepper's present schedule.
    using Advance = std::function<void(Index steps)>;
    using Clock = std::function<std::chrono::steady_clock::time_point()>;

    /// `problem` and `stepper` must outlive it.
    Tuner(Fleet fleet, const Problem& problem, Stepper& stepper, Clock clock = std::chrono::steady_clock::now);

    /// Gives the stepper the best schedule known for a run of `steps` steps.
    void begin(Index steps);
    /// Takes up to `available` steps in trials, and returns how many. `certain` is how many the whole run is sure to
    /// have, those already taken included. What earlier runs did not spend of their allowance carries over.
    Index explore(Index available, Index certain, const Advance& advance);

private:
    /// What all ranks know of one choice.
    struct Agreed {
        int steps = 0;
        double seconds = 0;
    };

    [[nodiscard]] std::vector<double> time_each_rank(const std::function<void()>& work) const;
    [[nodiscard]] double time_together(const std::function<void()>& work) const;
    [[nodiscard]] double measure_latency() const;
    void agree();
    [[nodiscard]] int most_passes(int choice) const;
    [[nodiscard]] Search first_search() const;
    [[nodiscard]] std::string record_key() const;
    [[nodiscard]] std::string build_key() const { return record_key_ + "|seconds to build"; }
    [[nodiscard]] Schedule schedule(Tuning tuning) const;
    [[nodiscard]] Index trial_steps(Tuning tuning) const;
    [[nodiscard]] std::optional<Tuning> affordable_trial(Index available) const;
    void follow(Tuning tuning);
    void simplify(int choice);
    double time_steps(Tuning tuning, const Advance& advance);

    Fleet fleet_;
    const Problem& problem_;
    Stepper& stepper_;
    Clock clock_;
    device::Cache cache_;
    std::string record_key_;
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
    /// The steps that earlier runs were sure to have, and this one.
    Index earlier_steps_ = 0;
    Index certain_steps_ = 0;
};

} // namespace clfleet::stencil
