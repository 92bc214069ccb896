#include "command.hpp"
#include "device_report.hpp"

#include <clfleet/fleet.hpp>

#include <fmt/core.h>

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
    Json devices = Json::array();
    for (const auto& [host, device, users] : rows) {
        Json& entry = devices.emplace_back(Json{{"host", host}});
        entry.update(to_json(device));
        entry["used_by_ranks"] = users;
    }
    return to_text({{"ranks", ranks}, {"devices", devices}});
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

const Registration<Devices> devices_command{"devices", "List the devices of every host, and the ranks that use them"};

} // namespace
} // namespace clfleet::cli
