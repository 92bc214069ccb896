#pragma once

#include "stream/station.hpp"

namespace clfleet::stream {

/// Elements that a kernel leaves unwritten must keep their values, but sending an output to the device first would add
/// a third to the traffic of `c = a + b`. So a kernel that is quick beside its copies runs twice, on outputs that
/// differ in every byte. If they come out equal, it wrote them all. If not, the chunk runs again on the old values.
class Coverage {
public:
    explicit Coverage(const Station& station);

    /// Whether this stream allows it at all: running twice has no other effect.
    [[nodiscard]] bool is_possible() const { return is_possible_; }
    /// Whether to try it on the next chunk.
    [[nodiscard]] bool is_promising() const;
    /// `seconds` for `runs` runs of the kernel on a chunk whose windows hold `bytes`.
    void note_time(double seconds, int runs, std::uint64_t bytes);
    void note_verdict(bool covered);

    /// One output of a chunk.
    struct Pair {
        cl_mem buffer;
        cl_mem twin;
        Interval bytes;
        /// A cl_uint, which `contrast` clears and `compare` sets for a difference.
        cl_mem verdict;
        ElementType type;
    };
    /// These enqueue on the device's queue.
    void contrast(const Pair& pair) const;
    void compare(const Pair& pair) const;

private:
    template <class... More>
    void enqueue(const std::string& name, const Pair& pair, const More&... more) const;

    const Station& station_;
    bool is_possible_;
    bool is_quick_;
    int slow_in_a_row_ = 0;
    int failures_ = 0;
    int successes_ = 0;
};

} // namespace clfleet::stream
