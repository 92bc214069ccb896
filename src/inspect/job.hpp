#pragma once

#include <clfleet/inspect.hpp>

namespace clfleet::inspect {

/// Adds the finding, or only its ranks if an equal one is there.
void add_finding(std::vector<Finding>& findings, Finding finding);

/// Reports ranks that are bound to less than their share of a host's cores.
std::vector<Finding> check_bindings(const std::vector<RankReport>& ranks);

/// Reports devices of one name whose drivers differ, and ranks without a GPU in a job where others have one, unless
/// the user has `chosen` the devices.
std::vector<Finding> compare_ranks(const std::vector<RankReport>& ranks, bool chosen = false);

/// The cores that this process could be bound to, whatever it is bound to now.
unsigned host_cores();

} // namespace clfleet::inspect
