// `clfleet run` on arrays that do not fit the devices.
#pragma once

#include "run_arguments.hpp"

#include <clfleet/stream.hpp>

namespace clfleet::cli {

/// Runs the launches as streams over the files, and returns true, if the arrays need that and allow it. Otherwise it
/// has read only the files' headers and small arrays. Collective.
[[nodiscard]] bool run_streamed(const Fleet& fleet, const Kernel& kernel, const Launch& launch, const Given& given,
                                const Range& global, Index launches);

} // namespace clfleet::cli
