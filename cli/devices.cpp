#include "command.hpp"

#include <clfleet/fleet.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <map>

namespace clfleet::cli {
namespace {

struct Row {
    std::string host;
    DeviceInfo device;
    /// Ascending; a rank that opened the device twice stands here twice.
    std::vector<Rank> users;
};

/// Ranks of one host usually see the same devices, but a scheduler may show each its own GPU as index 0.
std::vector<Row> rows_of(const std::vector<RankInfo>& survey) {
    std::vector<Row> rows;
    std::map<std::tuple<std::string, int, std::string, std::string>, std::size_t> row_numbers;
    for (const RankInfo& rank : survey) {
        for (const DeviceInfo& device : rank.available) {
            const auto [entry, is_new] =
                row_numbers.try_emplace({rank.host, device.index, device.name, device.bus_address}, rows.size());
            if (is_new)
                rows.push_back({rank.host, device, {}});
            std::vector<Rank>& users = rows[entry->second].users;
            users.insert(users.end(), std::ranges::count(rank.used, device.index), rank.rank);
        }
    }
    return rows;
}

const char* kind_name(DeviceKind kind) {
    return std::array{"gpu", "accelerator", "cpu"}.at(static_cast<std::size_t>(kind));
}

/// Such as "0-3,8".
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

std::string as_table(const std::vector<Row>& rows) {
    using Line = std::array<std::string, 9>;
    std::vector<Line> lines{{"HOST", "INDEX", "KIND", "NAME", "UNITS", "MEMORY", "FP64", "PLATFORM", "RANKS"}};
    for (const auto& [host, device, users] : rows)
        lines.push_back({host, std::to_string(device.index), kind_name(device.kind), device.name,
                         std::to_string(device.compute_units), fmt::format("{:.1f} GiB", device.memory * 0x1p-30),
                         device.has_double ? "yes" : "no", device.platform, rank_list(users)});
    std::array<std::size_t, std::tuple_size_v<Line> - 1> widths{};
    for (const Line& line : lines)
        for (std::size_t column = 0; column < widths.size(); ++column)
            widths[column] = std::max(widths[column], line[column].size());
    std::string text;
    for (const Line& line : lines) {
        for (std::size_t column = 0; column < widths.size(); ++column)
            text += fmt::format("{:<{}}  ", line[column], widths[column]);
        text += line.back() + '\n';
    }
    return text;
}

std::string as_json(const std::vector<Row>& rows, int ranks) {
    using Json = nlohmann::ordered_json;
    Json devices = Json::array();
    for (const auto& [host, device, users] : rows)
        devices.push_back({{"host", host},
                           {"index", device.index},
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
                           {"fp64", device.has_double},
                           {"used_by_ranks", users}});
    return Json{{"ranks", ranks}, {"devices", devices}}.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

class Devices final : public FleetCommand {
public:
    void declare(Options& options) override { options.flag("--json", json_, "Print JSON, with more detail"); }

    void run(Fleet& fleet) override {
        const std::vector<Row> rows = rows_of(fleet.survey());
        if (fleet.rank() == 0)
            print(json_ ? as_json(rows, fleet.ranks()) : as_table(rows));
    }

private:
    bool json_ = false;
};

const Registration<Devices> registration{"devices", "List the devices of every host, and the ranks that use them"};

} // namespace
} // namespace clfleet::cli
