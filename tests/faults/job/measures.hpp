// Jobs that print what they cost.
#pragma once

#include <clfleet/fleet.hpp>

/// Makes so many `launches`, `arrays`, `programs`, `stencils` or `ffts`; or `everything`, with a hundred times the
/// launches. Prints the name of each, and what its last nine tenths added on the worst rank: KiB, OpenCL references,
/// open files and threads.
void endure(const clfleet::Fleet& fleet, std::string_view what, long rounds);

/// Runs the workload. For the start and each part, prints its name and, for the worst rank, the messages sent, the KiB
/// of shared memory touched so far, and the milliseconds of CPU time.
void count_costs();
