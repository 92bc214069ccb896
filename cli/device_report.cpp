#include "device_report.hpp"

#include <fmt/core.h>

#include <array>

namespace clfleet::cli {

const char* kind_name(DeviceKind kind) {
    return std::array{"gpu", "accelerator", "cpu"}.at(static_cast<std::size_t>(kind));
}

std::string rank_list(const std::vector<Rank>& ranks) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
        while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1)
            ++last;
        text += fmt::format("{}{}", first > 0 ? "," : "", ranks[first]);
        if (last > first)
            text += fmt::format("-{}", ranks[last]);
    }
    return text.empty() ? "-" : text;
}

Json to_json(const DeviceInfo& device) {
    return {{"index", device.index},
            {"kind", kind_name(device.kind)},
            {"name", device.name},
            {"vendor", device.vendor},
            {"platform", device.platform},
            {"version", device.version},
            {"driver", device.driver},
            {"bus_address", device.bus_address},
            {"compute_units", device.compute_units},
            {"memory_bytes", device.memory},
            {"largest_buffer_bytes", device.largest_buffer},
            {"fp64", device.has_double}};
}

std::string to_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace clfleet::cli
