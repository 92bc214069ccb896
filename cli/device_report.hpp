// What `devices` and `doctor` print alike.
#pragma once

#include <clfleet/device_info.hpp>

#include <nlohmann/json.hpp>

namespace clfleet::cli {

using Json = nlohmann::ordered_json;

[[nodiscard]] const char* kind_name(DeviceKind kind);
/// Such as "0-3,8", of ascending ranks.
[[nodiscard]] std::string rank_list(const std::vector<Rank>& ranks);
[[nodiscard]] Json to_json(const DeviceInfo& device);
/// Indented, with a final newline. An infinity is null.
[[nodiscard]] std::string to_text(const Json& json);

} // namespace clfleet::cli
