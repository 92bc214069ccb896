#pragma once

#include "harness.hpp"

namespace clfleet::bench {

struct PlanningCost {
    double first;
    double replay;
};

/// Seconds for the middle rank's plan of a halo launch, with rows that other ranks own.
PlanningCost planning_cost(const Run& run, int ranks);

} // namespace clfleet::bench
