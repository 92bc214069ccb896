#pragma once

#include "stream/slot.hpp"

#include <deque>
#include <functional>

namespace clfleet::stream {

/// What one device has done.
struct Tally {
    Index chunks = 0;
    std::uint64_t bytes = 0;
    double seconds = 0;
};

/// The chunks that are under way on one device.
class Pipeline {
public:
    /// `station` must outlive this.
    explicit Pipeline(Station& station);
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    /// Waits until the device has let go of the host's memory.
    ~Pipeline();

    [[nodiscard]] Index in_hand() const { return std::ssize(busy_); }
    [[nodiscard]] bool has_room() const { return busy_.size() < most_slots_; }
    [[nodiscard]] const Tally& tally() const { return tally_; }

    void start(Interval part);
    /// See Slot.
    bool advance();
    bool help();

private:
    [[nodiscard]] std::size_t affordable_slots() const;

    Dock dock_;
    std::size_t most_slots_;
    std::deque<Slot> slots_;
    /// Oldest first.
    std::vector<Slot*> busy_;
    Clock::time_point busy_since_;
    Tally tally_;
};

/// Has the calling thread drive these chunks through the pipelines, each taking one when it has room. `progress` gets
/// the number that are done.
void run_chunks(std::deque<Pipeline>& pipelines, const Chunks& chunks, Interval numbers,
                const std::function<void(Index)>& progress);

} // namespace clfleet::stream
