#pragma once

#include <cstdint>
#include <string>

namespace clfleet::device {

/// For messages: "12 bytes", "1.5 GiB".
std::string size_text(std::uint64_t bytes);

} // namespace clfleet::device
