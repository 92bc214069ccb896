// Brings together what the devices and ranks of a stream have made. All of it is collective.
#pragma once

#include "stream/station.hpp"

namespace clfleet::stream {

/// Runs `work` while the files that the job writes are open, then publishes them. If it throws, none appears.
void with_output_files(const Job& job, const std::function<void()>& work);

/// Combines each reduced array's old contents with the copies of all stations.
void merge_reductions(const Job& job, const std::deque<Station>& stations);

} // namespace clfleet::stream
