#pragma once

#include "runtime/combine.hpp"
#include "runtime/fleet_state.hpp"

namespace clfleet::runtime {

/// Replaces `bytes` on every rank by the combination of all ranks', in an order that depends only on their number.
/// Collective.
void combine_ranks(FleetState& fleet, const Combiner& combine, std::span<std::byte> bytes);

/// Combines a buffer of the array's size into the array, without waiting. For a fleet of one device.
void combine_into(const AnyArray& array, const Combiner& combine, cl_mem other);

} // namespace clfleet::runtime
