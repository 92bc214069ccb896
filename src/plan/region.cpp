#include "plan/region.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

namespace clfleet::plan {
namespace {

constexpr Index never = std::numeric_limits<Index>::max();

/// Walks the ends of a region's intervals in ascending order.
class Edges {
public:
    explicit Edges(const Region& region) : runs_(region.runs()) {}

    [[nodiscard]] bool inside() const { return inside_; }
    [[nodiscard]] Index next() const {
        if (runs_.empty())
            return never;
        return inside_ ? runs_.front()[interval_].last : runs_.front()[interval_].first;
    }
    void pass(Index position) {
        if (next() != position)
            return;
        if (inside_ && ++interval_ == runs_.front().count) {
            runs_ = runs_.subspan(1);
            interval_ = 0;
        }
        inside_ = !inside_;
    }

private:
    std::span<const Run> runs_;
    Index interval_ = 0;
    bool inside_ = false;
};

using Rule = bool (*)(bool in_a, bool in_b);

Region sweep(const Region& a, const Region& b, Rule keep) {
    Region result;
    Edges in_a(a);
    Edges in_b(b);
    for (Index from = 0, to = 0; (to = std::min(in_a.next(), in_b.next())) != never; from = to) {
        if (keep(in_a.inside(), in_b.inside()))
            result.append({from, to});
        in_a.pass(to);
        in_b.pass(to);
    }
    return result;
}

/// Two blocks of columns of the same rows combine as their first rows do, whatever the number of rows.
std::optional<Region> combine_columns(const Region& a, const Region& b, Rule keep) {
    if (a.runs().size() != 1 || b.runs().size() != 1)
        return {};
    const Run& x = a.runs().front();
    const Run& y = b.runs().front();
    if (x.count == 1 || x.count != y.count || x.stride != y.stride || hull(x[0], y[0]).size() > x.stride)
        return {};
    const Region row = sweep(x[0], y[0], keep);
    if (!row.is_interval())
        return {};
    return Region(Run{row.bounds().first, row.size(), x.stride, x.count});
}

Region combine(const Region& a, const Region& b, Rule keep) {
    std::optional<Region> columns = combine_columns(a, b, keep);
    return columns ? std::move(*columns) : sweep(a, b, keep);
}

/// A quick test that may miss.
bool covers(const Region& outer, const Region& inner) {
    return inner.empty() || (outer.is_interval() && outer.bounds().contains(inner.bounds()));
}

bool far_apart(const Region& a, const Region& b) {
    return intersect(a.bounds(), b.bounds()).empty();
}

} // namespace

Region::Region(const Run& run) {
    if (run.length <= 0 || run.count <= 0)
        return;
    const bool solid = run.count == 1 || run.stride == run.length;
    single_ = solid ? Run{run.first, run.length * run.count} : run;
}

Index Region::size() const {
    Index total = 0;
    for (const Run& run : runs())
        total += run.length * run.count;
    return total;
}

void Region::append(Interval interval) {
    if (interval.empty())
        return;
    push(!empty() && interval.first <= back().last() ? hull(pop(), interval) : interval);
}

void Region::push(Interval interval) {
    const Run alone{interval.first, interval.size()};
    if (empty()) {
        single_ = alone;
        return;
    }
    Run& last = back();
    if (last.length == alone.length && (last.count == 1 || last[last.count] == interval)) {
        last.stride = (interval.first - last.first) / last.count;
        ++last.count;
        return;
    }
    if (many_.empty())
        many_.push_back(std::exchange(single_, {}));
    many_.push_back(alone);
}

Interval Region::pop() {
    Run& last = back();
    const Interval popped = last[last.count - 1];
    if (last.count > 1)
        last.stride = --last.count == 1 ? 0 : last.stride;
    else if (many_.empty())
        single_ = {};
    else
        many_.pop_back();
    return popped;
}

bool Region::operator==(const Region& other) const {
    return std::ranges::equal(runs(), other.runs());
}

Region operator|(const Region& a, const Region& b) {
    if (covers(a, b))
        return a;
    if (covers(b, a))
        return b;
    if (const Interval both = hull(a.bounds(), b.bounds());
        a.is_interval() && b.is_interval() && both.size() <= a.bounds().size() + b.bounds().size())
        return both;
    return combine(a, b, [](bool in_a, bool in_b) { return in_a || in_b; });
}

Region operator&(const Region& a, const Region& b) {
    if (far_apart(a, b))
        return {};
    if (covers(a, b))
        return b;
    if (covers(b, a))
        return a;
    return combine(a, b, [](bool in_a, bool in_b) { return in_a && in_b; });
}

Region operator-(const Region& a, const Region& b) {
    if (far_apart(a, b))
        return a;
    if (covers(b, a))
        return {};
    return combine(a, b, [](bool in_a, bool in_b) { return in_a && !in_b; });
}

} // namespace clfleet::plan
