#pragma once

#include "stream/station.hpp"

namespace clfleet::stream {

/// Has the kernel layer check the stream's windows, if that is due, before anything is written. `stations` are this
/// rank's. Collective. Throws Error, on all ranks, for an access outside a window.
void check_windows(const Job& job, const std::deque<Station>& stations);

} // namespace clfleet::stream
