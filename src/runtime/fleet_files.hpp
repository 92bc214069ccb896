#pragma once

#include "runtime/fleet_state.hpp"

#include <clfleet/files.hpp>

namespace clfleet::runtime {

/// The collective clfleet::write_file, for code that has an array but no Fleet.
void write_file(FleetState& fleet, const std::filesystem::path& path, std::uint64_t size,
                const std::function<void(Output&)>& fill, Sync sync);

} // namespace clfleet::runtime
