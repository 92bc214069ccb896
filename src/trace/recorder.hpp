#pragma once

#include "trace/trace.hpp"
#include "trace/trace_file.hpp"

#include <mutex>
#include <optional>
#include <vector>

namespace clfleet::trace {

/// A row of the timeline. Events that overlap on it spill into further rows, unless they nest.
struct Track {
    std::string name;
    /// The device whose queue it shows, if any.
    std::string device;
    bool nests = false;

    struct Lane {
        int id;
        Time end;
    };
    /// The recorder's own.
    std::vector<Lane> lanes;
};

struct Event {
    Kind kind;
    /// Lives as long as the process.
    std::string_view name;
    Time start;
    Time end;
    std::uint64_t bytes = 0;
    /// Its times are inferred from its neighbours'.
    bool is_estimated = false;
    /// Of a message.
    int peer = -1;
    std::uint64_t id = 0;
};

/// Gathers a process's events and writes them out. Any thread may call.
class Recorder {
public:
    Recorder(const std::string& path, int rank, const std::string& host, Time origin);

    void add(Track& track, Event event);
    /// After a failure, which it reports once, the trace stays as it is.
    void write() noexcept;

private:
    struct Placed {
        int lane;
        Event event;
    };

    [[nodiscard]] Track::Lane& add_lane(Track& track);
    void format(const Placed& placed, std::string& text) const;

    int rank_;
    Time origin_;
    std::mutex mutex_;
    std::string names_;
    std::vector<Placed> events_;
    int lanes_ = 0;

    std::mutex writing_;
    std::optional<TraceFile> file_;
};

} // namespace clfleet::trace
