// The timeline of this process. While it is off, a hook costs one load. Any thread may call anything here.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace clfleet::trace {

/// Nanoseconds on this host's steady clock.
using Time = std::int64_t;

inline Time now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// An event's "cat" in the file.
enum class Kind : std::uint8_t { kernel, upload, download, device_copy, send, receive, host_copy, file, compile };

inline std::atomic<bool> on = false;
inline bool is_on() {
    return on.load(std::memory_order_relaxed);
}

/// Makes `path` a trace of no events. Throws Error.
void create(const std::string& path);

/// From now until the process ends, adds its events to the trace `path`, with `origin` as time 0. That includes every
/// command on an OpenCL queue that is created later, whoever enqueues it. Call it once. Throws Error.
void start(const std::string& path, int rank, const std::string& host, Time origin);

/// Writes all that has ended. A thread does so several times a second anyway.
void flush() noexcept;

/// What the calling thread does while this lives. `name` is a literal.
class Span {
public:
    Span(Kind kind, std::string_view name, std::uint64_t bytes = 0)
        : kind_(kind), name_(name), bytes_(bytes), start_(is_on() ? now() : 0) {}
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span() {
        if (start_ != 0)
            record();
    }

private:
    void record() const;

    Kind kind_;
    std::string_view name_;
    std::uint64_t bytes_;
    Time start_;
};

/// One end of a message has completed. `id` is the same at both ends, and differs from other messages'.
void message(Kind kind, int peer, std::uint64_t id, std::uint64_t bytes, Time posted);

} // namespace clfleet::trace
