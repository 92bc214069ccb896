// Brings together what the devices and ranks of a stream have made. All of it is collective.
#pragma once

#include "stream/station.hpp"

namespace clfleet::stream {

/// Runs `work` while the files that the job writes are open, then publishes them. If it throws, none appears.
void with_output_files(const Job& job, const std::function<void()>& work);

/// Combines each reduced array's old contents with the copies of all stations.
void merge_reductions(const Job& job, const std::deque<Station>& stations);

/// Sends what each rank's chunks wrote in its own memory to rank `to`, or to everyone. A round has each rank's chunks.
void share_memory(const Job& job, std::span<const std::vector<Interval>> rounds, Rank to);

} // namespace clfleet::stream
