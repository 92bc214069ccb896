#pragma once

#include "device/device.hpp"
#include "inspect/builtins.hpp"

#include <clfleet/inspect.hpp>

namespace clfleet::inspect {

/// How far `result` is from `truth`, in units of the last place of float or double. The sign of a zero is not judged.
template <class Real>
double ulp_error(Real result, Wide truth);

/// Every built-in's largest error, in float and, if the device has it, in double. The compiler runs every time, so
/// that no cached program hides a change in the driver. Throws Error.
std::vector<MathError> measure_math(device::Device& device);

} // namespace clfleet::inspect
