// A trace file as `clfleet trace` sees it. Times are in seconds.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::cli::trace {

enum class Kind : std::uint8_t { kernel, upload, download, device_copy, send, receive, host_copy, file, compile };
inline constexpr std::array<std::string_view, 9> kind_names{"kernel",  "upload",    "download", "device copy", "send",
                                                            "receive", "host copy", "file",     "compile"};

struct Period {
    double start = 0;
    double end = 0;

    [[nodiscard]] double length() const { return end - start; }
};

struct TrackId {
    int rank = 0;
    int number = 0;

    auto operator<=>(const TrackId&) const = default;
};

struct Track {
    std::string name;
    /// Empty for the host's.
    std::string device;
};

struct Event {
    Period period;
    TrackId track;
    Kind kind = Kind::kernel;
    bool is_estimated = false;
    /// Position in Timeline::names.
    std::size_t name = 0;
    double bytes = 0;
    /// Of a message.
    int peer = 0;
    std::uint64_t message = 0;
};

struct Timeline {
    /// In order of their starts.
    std::vector<Event> events;
    std::vector<std::string> names;
    /// Has every event's.
    std::map<TrackId, Track> tracks;
    /// From the first event's start to the last one's end.
    Period whole;
    /// The file stopped in the middle of an event.
    bool is_cut_short = false;
    /// Events of other kinds, or without numbers for their times.
    std::size_t unknown_events = 0;
};

/// The events of a file that lie in `wanted`, clipped to it. Throws Error if it is no trace.
[[nodiscard]] Timeline read_timeline(const std::filesystem::path& file, Period wanted);

[[nodiscard]] std::string summarize(const Timeline& timeline);

/// As an SVG picture.
[[nodiscard]] std::string draw(const Timeline& timeline);

/// Such as "12.3 ms".
[[nodiscard]] std::string time_text(double seconds);

} // namespace clfleet::cli::trace
