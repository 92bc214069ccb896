#include "totals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace clfleet::cli::trace {
namespace {

void add_to_device(DeviceTotals& device, const Event& event) {
    device.anything.add(event);
    if (event.kind == Kind::device_copy)
        return;
    device.copies_and_kernels.add(event);
    if (event.kind == Kind::kernel)
        return device.kernels.add(event);
    device.copies.add(event);
    (event.kind == Kind::upload ? device.uploads : device.downloads).add(event);
}

std::string link_of(const Event& event, const Timeline& timeline) {
    const std::string& track = timeline.tracks.at(event.track).name;
    const std::string device = track.substr(0, track.find(','));
    const std::string link = event.kind == Kind::upload        ? "host -> " + device
                             : event.kind == Kind::download    ? device + " -> host"
                             : event.kind == Kind::device_copy ? "within " + device
                                                               : timeline.names[event.name];
    return fmt::format("rank {}: {}", event.track.rank, link);
}

/// A message is under way from when both ends are ready until it has arrived.
void add_messages(const Timeline& timeline, std::map<std::string, Activity>& links) {
    std::unordered_map<std::uint64_t, double> sent;
    for (const Event& event : timeline.events)
        if (event.kind == Kind::send)
            sent[event.message] = event.period.start;
    std::vector<std::pair<Period, const Event*>> flights;
    for (const Event& event : timeline.events) {
        if (event.kind != Kind::receive)
            continue;
        const double ready = sent.contains(event.message) ? sent[event.message] : event.period.start;
        flights.emplace_back(Period{std::clamp(ready, event.period.start, event.period.end), event.period.end}, &event);
    }
    std::ranges::sort(flights, {}, [](const auto& flight) { return flight.first.start; });
    for (const auto& [period, event] : flights)
        links[fmt::format("rank {} -> rank {}", event->peer, event->track.rank)].add(*event, period);
}

} // namespace

void Activity::add(const Event& event, Period period) {
    busy += std::max(period.end - std::max(period.start, last_end), 0.0);
    last_end = std::max(last_end, period.end);
    seconds += period.length();
    bytes += event.bytes;
    has_estimates |= event.is_estimated;
    ++count;
}

Totals::Totals(const Timeline& timeline) {
    for (const Event& event : timeline.events) {
        RankTotals& rank = ranks[event.track.rank];
        if (event.kind <= Kind::receive)
            rank.devices_and_messages.add(event);
        if (event.kind <= Kind::device_copy) {
            rank.devices.add(event);
            add_to_device(devices[{event.track.rank, timeline.tracks.at(event.track).device}], event);
        } else if (event.kind >= Kind::host_copy) {
            (event.kind == Kind::file      ? rank.files
             : event.kind == Kind::compile ? rank.compiling
                                           : rank.host_copies)
                .add(event);
        }
        if (event.kind == Kind::kernel)
            kernels[timeline.names[event.name]].add(event);
        else if (event.kind != Kind::send && event.kind != Kind::receive && event.kind != Kind::compile)
            links[link_of(event, timeline)].add(event);
    }
    add_messages(timeline, links);
}

} // namespace clfleet::cli::trace
