#pragma once

#include "transport/channel.hpp"

#include <clfleet/settings.hpp>

namespace clfleet::transport {

/// Starts the trace of every rank, on one clock, if rank 0's settings ask for one and none is tracing yet. Call it
/// before creating the queues that are to be traced. Collective. Throws Error, on all ranks, if the file cannot be
/// made.
void start_trace(Channel& channel, const Settings& settings);

/// Puts a transfer of `rank` that has just completed into the trace.
void trace_transfer(const Transfer& transfer, Rank rank);

} // namespace clfleet::transport
