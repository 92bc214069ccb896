#pragma once

#include <clfleet/shape.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace clfleet::plan {

/// `count` intervals of `length` elements, each `stride` after the one before. A single interval has stride 0.
struct Run {
    Index first = 0;
    Index length = 0;
    Index stride = 0;
    Index count = 1;

    [[nodiscard]] Interval operator[](Index i) const { return {first + i * stride, first + i * stride + length}; }
    [[nodiscard]] Index last() const { return (*this)[count - 1].last; }
    bool operator==(const Run&) const = default;
};

/// A set of flat element indices. Equal sets have equal runs: ascending, not touching, regular ones as strides.
class Region {
public:
    Region() = default;
    Region(Interval interval) : single_{interval.empty() ? 0 : interval.first, interval.size()} {}
    /// The run's intervals may touch but not overlap.
    explicit Region(const Run& run);

    [[nodiscard]] std::span<const Run> runs() const {
        return many_.empty() ? std::span(&single_, single_.length != 0 ? 1U : 0U) : std::span(many_);
    }
    [[nodiscard]] bool empty() const { return single_.length == 0 && many_.empty(); }
    /// Whether it has no gaps.
    [[nodiscard]] bool is_interval() const { return single_.count == 1 && many_.empty(); }
    [[nodiscard]] Index size() const;
    /// From the first element to the last.
    [[nodiscard]] Interval bounds() const {
        return many_.empty() ? Interval{single_.first, single_.last()} : Interval{many_[0].first, many_.back().last()};
    }
    /// Calls `visit(Interval)` in ascending order.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (const Run& run : runs())
            for (Index i = 0; i < run.count; ++i)
                visit(run[i]);
    }
    /// Adds an interval that starts no earlier than any added before.
    void append(Interval interval);

    friend Region operator|(const Region& a, const Region& b);
    friend Region operator&(const Region& a, const Region& b);
    friend Region operator-(const Region& a, const Region& b);
    bool operator==(const Region& other) const;

private:
    Run& back() { return many_.empty() ? single_ : many_.back(); }
    void push(Interval interval);
    Interval pop();

    // Nearly all regions are one run, and plans for thousands of devices should not allocate for each.
    Run single_;
    std::vector<Run> many_;
};

} // namespace clfleet::plan
