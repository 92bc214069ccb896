#pragma once

#include <string>
#include <vector>

namespace clfleet::test {

/// What a header of ours declares for users: types, functions, constants, enumerators and public members.
std::vector<std::string> public_names(const std::string& header);

} // namespace clfleet::test
