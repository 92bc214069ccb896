#include "totals.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::cli::trace {
namespace {

constexpr std::size_t most_rows = 24;
/// What a launch costs the host, roughly.
constexpr double launch_seconds = 10e-6;

double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

std::string percent(double part, double whole) {
    return fmt::format("{:.0f} %", 100 * std::max(ratio(part, whole), 0.0));
}

std::string speed(const Activity& link) {
    return fmt::format("{:.3g} GB/s", ratio(link.bytes, link.busy) / 1e9);
}

/// A name and four figures in each row. Only the weightiest rows of a long one are shown.
class Table {
public:
    using Row = std::array<std::string, 5>;

    explicit Table(Row heading) : heading_(std::move(heading)) {}
    void add(double weight, Row row) { rows_.emplace(weight, std::move(row)); }

    [[nodiscard]] std::string text() const {
        std::vector shown{&heading_};
        std::size_t width = heading_[0].size();
        for (auto row = rows_.begin(); row != rows_.end() && shown.size() <= most_rows; ++row) {
            shown.push_back(&row->second);
            width = std::max(width, row->second[0].size());
        }
        std::string lines = "\n";
        for (const Row* row : shown)
            lines += fmt::format("{:<{}} {:>11} {:>11} {:>11} {:>11}\n", (*row)[0], width, (*row)[1], (*row)[2],
                                 (*row)[3], (*row)[4]);
        if (rows_.size() > most_rows)
            lines += fmt::format("... and {} more\n", rows_.size() - most_rows);
        return rows_.empty() ? "" : lines;
    }

private:
    Row heading_;
    std::multimap<double, Row, std::greater<>> rows_;
};

std::string kernel_table(const Totals& totals) {
    double all = 0;
    bool has_estimates = false;
    for (const auto& [name, kernel] : totals.kernels) {
        all += kernel.seconds;
        has_estimates |= kernel.has_estimates;
    }
    Table table({"Kernel", "launches", "total", "mean", "share"});
    for (const auto& [name, kernel] : totals.kernels)
        table.add(kernel.seconds,
                  {name, std::to_string(kernel.count), (kernel.has_estimates ? "~" : "") + time_text(kernel.seconds),
                   time_text(ratio(kernel.seconds, kernel.count)), percent(kernel.seconds, all)});
    return table.text() + (has_estimates ? "~ from a sample of the launches, which are brief\n" : "");
}

std::string link_table(const Totals& totals) {
    Table table({"Link", "copies", "data", "busy", "bandwidth"});
    for (const auto& [name, link] : totals.links)
        table.add(link.busy, {name, std::to_string(link.count), fmt::format("{:.3f} MB", link.bytes / 1e6),
                              time_text(link.busy), speed(link)});
    return table.text();
}

std::string name_of(const std::pair<int, std::string>& device) {
    return fmt::format("rank {}, {}", device.first, device.second);
}

std::string device_table(const Totals& totals, double whole) {
    Table table({"Device", "computing", "copying", "overlap", "idle"});
    for (const auto& [name, device] : totals.devices) {
        const double both = device.kernels.busy + device.copies.busy - device.copies_and_kernels.busy;
        table.add(device.anything.busy,
                  {name_of(name), percent(device.kernels.busy, whole), percent(device.copies.busy, whole),
                   percent(both, std::min(device.kernels.busy, device.copies.busy)),
                   percent(whole - device.anything.busy, whole)});
    }
    return table.text();
}

std::string explain_launching(double mean) {
    return fmt::format(
        "launching: a kernel lasts {} on average, so the devices wait for the host. Give each launch more work.",
        time_text(mean));
}

std::string explain_kernels(const Totals& totals, const std::string& device, double busy, double whole) {
    const auto heaviest = std::ranges::max_element(totals.kernels, {}, [](const auto& k) { return k.second.seconds; });
    if (const double mean = ratio(heaviest->second.seconds, heaviest->second.count); mean < launch_seconds)
        return explain_launching(mean);
    std::string text = fmt::format("computing: {} runs kernels {} of the time, '{}' above all.", device,
                                   percent(busy, whole), heaviest->first);
    const auto idlest =
        std::ranges::min_element(totals.devices, {}, [](const auto& each) { return each.second.kernels.busy; });
    if (idlest->second.kernels.busy < busy * 2 / 3)
        text += fmt::format(" The work is uneven: {} computes {} of the time.", name_of(idlest->first),
                            percent(idlest->second.kernels.busy, whole));
    return text;
}

std::string explain_idleness(const Totals& totals, double busiest, double whole) {
    double seconds = 0;
    double launches = 0;
    for (const auto& [name, kernel] : totals.kernels) {
        seconds += kernel.seconds;
        launches += static_cast<double>(kernel.count);
    }
    if (launches * launch_seconds > whole * static_cast<double>(totals.ranks.size()) / 4 &&
        seconds < launches * 5 * launch_seconds)
        return explain_launching(seconds / launches);
    return fmt::format("the host program: no device, link or file is busy more than {} of the time. Look at what it "
                       "does between its calls, and at calls that wait.",
                       percent(busiest, whole));
}

/// Names the resource that is busy for longest.
std::string bottleneck(const Totals& totals, double whole) {
    double most = 0;
    std::string text;
    const auto offer = [&](double busy, const std::string& sentence) {
        text = busy > most ? sentence : text;
        most = std::max(most, busy);
    };
    const auto busiest =
        std::ranges::max_element(totals.devices, {}, [](const auto& each) { return each.second.kernels.busy; });
    for (const auto& [name, device] : totals.devices) {
        if (&device == &busiest->second && device.kernels.busy > most)
            offer(device.kernels.busy, explain_kernels(totals, name_of(name), device.kernels.busy, whole));
        const Activity& heavier = device.uploads.busy > device.downloads.busy ? device.uploads : device.downloads;
        offer(device.copies.busy,
              fmt::format("the link to {}: it copies {} of the time, mostly {} the device, at {}. Keep arrays on "
                          "the device, or do more with each byte.",
                          name_of(name), percent(device.copies.busy, whole),
                          &heavier == &device.uploads ? "to" : "from", speed(heavier)));
    }
    // A rank also waits for a slower one. Messages are to blame only for the wait that all ranks have.
    double waiting = totals.ranks.size() > 1 ? whole : 0;
    for (const auto& [number, rank] : totals.ranks) {
        waiting = std::min(waiting, rank.devices_and_messages.busy - rank.devices.busy);
        offer(rank.host_copies.busy,
              fmt::format("host memory: rank {} copies to and from staging {} of the time, at {}. Pinned arrays need "
                          "no such copies.",
                          number, percent(rank.host_copies.busy, whole), speed(rank.host_copies)));
        offer(rank.files.busy, fmt::format("files: rank {} reads or writes them {} of the time, at {}.", number,
                                           percent(rank.files.busy, whole), speed(rank.files)));
        offer(rank.compiling.busy, fmt::format("compiling: it takes rank {} {} of the time. Later runs find the "
                                               "programs in the cache.",
                                               number, percent(rank.compiling.busy, whole)));
    }
    offer(waiting, fmt::format("messages: every rank waits for them at least {} of the time, with its devices idle. "
                               "Give each rank more rows, or exchange less often.",
                               percent(waiting, whole)));
    return most >= 0.4 * whole ? text : explain_idleness(totals, most, whole);
}

} // namespace

std::string time_text(double seconds) {
    if (seconds >= 0.9995)
        return fmt::format("{:.2f} s", seconds);
    return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} us", seconds * 1e6);
}

std::string summarize(const Timeline& timeline) {
    std::string warning = timeline.is_cut_short ? "The file is cut short, so its last events are missing.\n" : "";
    if (timeline.unknown_events > 0)
        warning += fmt::format("Events left out, being of an unknown kind or without a numeric ts and dur: {}\n",
                               timeline.unknown_events);
    if (timeline.events.empty())
        return warning + "The trace has no events.\n";
    const Totals totals(timeline);
    const double whole = timeline.whole.length();
    return warning +
           fmt::format("{} events of {} rank{} in {}, from {:.3f} ms to {:.3f} ms\n", timeline.events.size(),
                       totals.ranks.size(), totals.ranks.size() == 1 ? "" : "s", time_text(whole),
                       timeline.whole.start * 1e3, timeline.whole.end * 1e3) +
           kernel_table(totals) + link_table(totals) + device_table(totals, whole) + "\nThe bottleneck is " +
           bottleneck(totals, whole) + '\n';
}

} // namespace clfleet::cli::trace
