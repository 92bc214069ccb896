// Adds a timeline up.
#pragma once

#include "timeline.hpp"

namespace clfleet::cli::trace {

/// Some events, which may overlap.
struct Activity {
    /// For how long any of them ran.
    double busy = 0;
    /// Their durations together.
    double seconds = 0;
    double bytes = 0;
    std::size_t count = 0;
    bool has_estimates = false;
    double last_end = -1e300;

    /// In order of their starts.
    void add(const Event& event, Period period);
    void add(const Event& event) { add(event, event.period); }
};

struct DeviceTotals {
    Activity kernels;
    Activity uploads;
    Activity downloads;
    /// Uploads and downloads; then those and kernels; then all its commands.
    Activity copies;
    Activity copies_and_kernels;
    Activity anything;
};

struct RankTotals {
    Activity host_copies;
    Activity files;
    Activity compiling;
    Activity devices;
    Activity devices_and_messages;
};

struct Totals {
    explicit Totals(const Timeline& timeline);

    /// By name.
    std::map<std::string, Activity> kernels;
    std::map<std::string, Activity> links;
    std::map<std::pair<int, std::string>, DeviceTotals> devices;
    std::map<int, RankTotals> ranks;
};

} // namespace clfleet::cli::trace
