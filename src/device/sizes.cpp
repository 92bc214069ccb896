#include "device/sizes.hpp"

#include <fmt/core.h>

#include <array>

namespace clfleet::device {

std::string size_text(std::uint64_t bytes) {
    static constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1024; amount /= 1024)
        ++unit;
    return fmt::format("{:.4g} {}", amount, units[unit]);
}

} // namespace clfleet::device
