#include "trace/recorder.hpp"

#include <fmt/format.h> // clang cannot link to the format_to of a libfmt that g++ built

#include <algorithm>
#include <array>
#include <iterator>

namespace clfleet::trace {
namespace {

constexpr std::array kind_names{"kernel",  "upload",    "download", "device copy", "send",
                                "receive", "host copy", "file",     "compile"};
/// Clocks are matched only this well, so a smaller overlap is none.
constexpr Time tolerance = 5000;
constexpr std::size_t most_lanes = 16;

/// Names from drivers may be in any encoding, so only ASCII is kept.
std::string json_string(std::string_view name) {
    std::string text = "\"";
    for (const char letter : name) {
        if (letter == '"' || letter == '\\')
            text += '\\';
        text += letter >= ' ' && letter <= '~' ? letter : '?';
    }
    return text + '"';
}

} // namespace

Recorder::Recorder(const std::string& path, int rank, const std::string& host, Time origin)
    : rank_(rank), origin_(origin),
      names_(fmt::format(R"(,{}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", '\n', rank,
                         json_string(fmt::format("rank {} on {}", rank, host)))),
      file_(std::in_place, path, TraceFile::Mode::join) {}

Track::Lane& Recorder::add_lane(Track& track) {
    const std::string name =
        track.lanes.empty() ? track.name : fmt::format("{} ({})", track.name, track.lanes.size() + 1);
    names_ += fmt::format(R"(,{}{{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{},"device":{}}}}})",
                          '\n', rank_, ++lanes_, json_string(name), json_string(track.device));
    return track.lanes.emplace_back(Track::Lane{lanes_, 0});
}

void Recorder::add(Track& track, Event event) {
    const std::lock_guard lock(mutex_);
    const auto free = std::ranges::find_if(
        track.lanes, [&](const Track::Lane& lane) { return track.nests || lane.end <= event.start + tolerance; });
    Track::Lane& lane = free != track.lanes.end() ? *free
                        : track.lanes.size() < most_lanes
                            ? add_lane(track)
                            : *std::ranges::min_element(track.lanes, {}, &Track::Lane::end);
    event.start = std::max({event.start, origin_, track.nests ? origin_ : lane.end});
    lane.end = event.end = std::max(event.end, event.start + 1);
    events_.push_back({lane.id, event});
}

void Recorder::format(const Placed& placed, std::string& text) const {
    const Event& event = placed.event;
    const auto out = std::back_inserter(text);
    const auto begin = [&](std::string_view phase, std::string_view name, std::string_view kind, Time at) {
        fmt::format_to(out, R"(,{}{{"ph":"{}","name":{},"cat":"{}","pid":{},"tid":{},"ts":{}.{:03})", '\n', phase,
                       json_string(name), kind, rank_, placed.lane, (at - origin_) / 1000, (at - origin_) % 1000);
    };
    begin("X", event.name, kind_names[static_cast<std::size_t>(event.kind)], event.start);
    fmt::format_to(out, R"(,"dur":{}.{:03})", (event.end - event.start) / 1000, (event.end - event.start) % 1000);
    if (event.peer >= 0) {
        fmt::format_to(out, R"(,"args":{{"bytes":{},"peer":{},"message":"{:x}"}}}})", event.bytes, event.peer,
                       event.id);
        // An arrow from the start of the send to the end of the receive.
        const bool sends = event.kind == Kind::send;
        begin(sends ? "s" : "f", "message", "message", sends ? event.start : event.end - 1);
        fmt::format_to(out, R"(,"id":"0x{:x}"{})", event.id, sends ? "" : R"(,"bp":"e")");
    } else if (event.is_estimated) {
        text += R"(,"args":{"estimated":true})";
    } else if (event.bytes != 0) {
        fmt::format_to(out, R"(,"args":{{"bytes":{}}})", event.bytes);
    }
    text += '}';
}

void Recorder::write() noexcept {
    const std::lock_guard writing(writing_);
    std::string text;
    std::vector<Placed> events;
    {
        const std::lock_guard lock(mutex_);
        text.swap(names_);
        events.swap(events_);
    }
    if (!file_ || (text.empty() && events.empty()))
        return;
    try {
        for (const Placed& placed : events)
            format(placed, text);
        file_->append(std::move(text));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "clfleet: rank %d stops tracing: %s\n", rank_, error.what());
        file_.reset();
    }
}

} // namespace clfleet::trace
