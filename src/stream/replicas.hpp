// Any chunk may run on any rank, so the ranks' copies of an array in host memory must agree. All of it is collective.
#pragma once

#include "stream/job.hpp"

namespace clfleet::stream {

/// Throws Error, on all ranks, if an array that the kernel reads differs between them.
void require_equal_inputs(runtime::FleetState& fleet, const runtime::Task& task, std::span<const Flow> flows);

/// The arrays that are only written and differ between ranks, as they do after a stream with `results_on`.
std::vector<const Flow*> outputs_that_differ(const Job& job);

/// Gives each rank the elements of rank `from` that its share of chunks may write, since those that the kernel skips
/// must keep their values.
void lend_old_values(const Job& job, const Flow& flow, std::span<const Interval> shares, Rank from);

/// Sends what each rank's chunks wrote in its own memory to rank `to`, or to everyone. A round has each rank's chunks.
void share_memory(const Job& job, std::span<const std::vector<Interval>> rounds, Rank to);

} // namespace clfleet::stream
