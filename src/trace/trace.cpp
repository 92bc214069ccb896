#include "trace/trace.hpp"

#include "trace/commands.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <thread>

namespace clfleet::trace {
namespace {

using namespace std::chrono_literals;

/// Harvests are frequent, so that brief kernels are soon known as such. Writes take a lock that all ranks share.
constexpr auto harvest_period = 10ms;
constexpr int harvests_for_a_write = 20;

struct Session {
    Recorder recorder;
    Commands commands{recorder};
    Track sends{"sends"};
    Track receives{"receives"};

    std::mutex mutex;
    std::deque<Track> threads;
    /// The process is exiting, and the driver may be gone.
    bool is_closed = false;

    void update(bool all, bool write) {
        const std::lock_guard lock(mutex);
        if (!is_closed)
            commands.harvest(all);
        if (write)
            recorder.write();
    }
};

/// Never destroyed: a program's static objects may still enqueue while it exits.
Session* session = nullptr;

void close() {
    flush();
    const std::lock_guard lock(session->mutex);
    session->is_closed = true;
}

} // namespace

void create(const std::string& path) {
    const TraceFile file(path, TraceFile::Mode::create);
}

void start(const std::string& path, int rank, const std::string& host, Time origin) {
    session = new Session{{path, rank, host, origin}};
    session->recorder.write();
    // Exit handlers run newest first, so this one precedes the driver's.
    hook_opencl(session->commands, [] { std::atexit(close); });
    on = true;
    std::thread([] {
        for (int turn = 0;; turn = (turn + 1) % harvests_for_a_write) {
            std::this_thread::sleep_for(harvest_period);
            session->update(/*all=*/false, /*write=*/turn == 0);
        }
    }).detach();
}

void flush() noexcept {
    if (on)
        session->update(/*all=*/true, /*write=*/true);
}

void Span::record() const {
    const Time end = now();
    if (!on)
        return;
    // Not the thread's own, which would be gone when static objects are destroyed.
    thread_local Track* track = nullptr;
    if (!track) {
        const std::lock_guard lock(session->mutex);
        const std::string name = fmt::format("host thread {}", session->threads.size());
        track = &session->threads.emplace_back(Track{name, {}, /*nests=*/true});
    }
    session->recorder.add(*track, {kind_, name_, start_, end, bytes_});
}

void message(Kind kind, int peer, std::uint64_t id, std::uint64_t bytes, Time posted) {
    const bool sends = kind == Kind::send;
    if (on)
        session->recorder.add(sends ? session->sends : session->receives,
                              {kind, sends ? "send" : "receive", posted, now(), bytes, false, peer, id});
}

} // namespace clfleet::trace
