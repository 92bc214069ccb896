#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clfleet::inspect {

/// clfleet::cactus_configuration, searching these prefixes in order.
std::string cactus_configuration(const std::vector<std::filesystem::path>& prefixes);

} // namespace clfleet::inspect
