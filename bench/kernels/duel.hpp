#pragma once

#include "harness.hpp"

namespace clfleet::bench {

/// Seconds for one call.
struct Duel {
    double ours;
    double baseline;
};

/// Times both in turns, so that a drifting clock rate or a busy neighbour slows both alike, and gives the medians.
/// Each is called equally often, in batches of about `batch_ms=` that end with a wait for the devices.
Duel duel(const Run& run, const std::function<void()>& ours, const std::function<void()>& baseline);

} // namespace clfleet::bench
