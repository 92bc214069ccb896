#pragma once

#include "stencil/problem.hpp"

#include <optional>
#include <string_view>

namespace clfleet::stencil {

/// A way of running a problem, in terms that mean the same on every rank.
struct Tuning {
    /// The position in each device's list of tilings.
    int choice = 0;
    /// Passes in a round.
    int passes = 1;
    bool overlap = true;

    bool operator==(const Tuning&) const = default;
};

/// A hill climb over tunings that can stop and go on in a later run. It measures nothing itself.
class Search {
public:
    /// `most_passes` has an entry for each choice. A device that is `alone` exchanges nothing.
    Search(Tuning start, std::vector<int> most_passes, bool alone);

    [[nodiscard]] Tuning best() const { return best_; }
    /// The untried neighbours of the best, those that need no new kernel first.
    [[nodiscard]] std::vector<Tuning> untried() const;
    /// Records how long a trial took for each second that the best takes. Returns whether it is the best now.
    bool record(Tuning tuning, double relative_time);

    [[nodiscard]] std::string save() const;
    /// Ignores text that `save` of a like search cannot have written.
    void restore(std::string_view saved);

private:
    [[nodiscard]] bool allows(Tuning tuning) const;

    Tuning best_;
    std::vector<int> most_passes_;
    bool alone_;
    std::vector<Tuning> tried_;
};

/// What choosing may cost, in seconds, for a run that is expected to take `run_seconds`.
constexpr double tuning_allowance(double run_seconds) {
    // Half of the tenth that is promised, since the costs are only estimates beforehand.
    return 0.05 * run_seconds;
}

} // namespace clfleet::stencil
