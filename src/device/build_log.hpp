#pragma once

#include <string>
#include <string_view>

namespace clfleet::device {

/// NVIDIA's compiler ignores #line in its messages, and says "<kernel>:N". This puts the file and line in their place.
std::string with_source_places(std::string log, std::string_view source);

} // namespace clfleet::device
