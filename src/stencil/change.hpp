#pragma once

#include "stencil/stepper.hpp"

namespace clfleet::stencil {

/// The largest change of any cell of an updated field, rounded up to a float, after a round of one step.
/// Collective; it waits for the devices.
double largest_change(runtime::FleetState& fleet, const Problem& problem, const Stepper& stepper);

} // namespace clfleet::stencil
