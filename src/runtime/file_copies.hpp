// One name may stand for different files on different ranks.
#pragma once

#include "runtime/fleet_state.hpp"

#include <filesystem>

namespace clfleet::runtime {

/// Whether all ranks find the very same file, as on a shared file system. Reads nothing. Collective.
[[nodiscard]] bool is_one_file(FleetState& fleet, const std::filesystem::path& path);

/// Throws Error, on all ranks, unless each finds rank 0's file or a true copy. Copies are read whole, each by its own
/// ranks together. Collective.
void require_equal_files(FleetState& fleet, const std::filesystem::path& path);

} // namespace clfleet::runtime
