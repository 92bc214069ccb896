#pragma once

#include "harness.hpp"
#include "model.hpp"

namespace clfleet::bench::scaling {

/// The model's terms for these jobs on the run's only device.
Measurements measure(const Run& run, const std::vector<Job>& jobs);

struct Timed {
    double seconds;
    int pass = 1;
};
/// A step of `rows` rows of the job's grid, on all of the run's devices.
Timed time_step(const Run& run, const Job& job, Index rows);

/// The link between ranks 0 and 1, by plain MPI. Collective.
Network measure_network(const Run& run);

} // namespace clfleet::bench::scaling
