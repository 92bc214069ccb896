#include "plan/replay.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>
#include <set>

namespace clfleet::plan {
namespace {

using Elements = std::set<Index>;

Index pick(Index least, Index most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

Elements elements_of(const Region& region) {
    Elements elements;
    region.for_each([&](Interval interval) {
        for (Index i = interval.first; i < interval.last; ++i)
            elements.insert(i);
    });
    return elements;
}

Region any_region(Index stride, Index count) {
    if (pick(0, 1) == 0)
        return Region(Run{pick(0, 2 * stride), pick(0, stride), stride, count});
    Region region;
    for (Index first = pick(0, 9); first < 50; first += pick(0, 6))
        region.append({first, first + pick(0, 3)});
    return region;
}

TEST(RegionProperty, OperationsMatchThoseOfSetsAndHaveOneForm) {
    EXPECT_TRUE(rc::check([] {
        const Index stride = pick(1, 8);
        const Index count = pick(1, 5);
        const Region a = any_region(stride, count);
        const Region b = any_region(stride, count);
        const Elements in_a = elements_of(a);
        const Elements in_b = elements_of(b);
        Region either;
        Region both;
        Region only_a;
        for (Index i = 0; i < 100; ++i) {
            either.append({i, i + (in_a.contains(i) || in_b.contains(i))});
            both.append({i, i + (in_a.contains(i) && in_b.contains(i))});
            only_a.append({i, i + (in_a.contains(i) && !in_b.contains(i))});
        }
        RC_ASSERT((a | b) == either);
        RC_ASSERT((a & b) == both);
        RC_ASSERT((a - b) == only_a);
        RC_ASSERT(a.size() == std::ssize(in_a));
    }));
}

/// What the manual says a window touches, index by index.
Elements touched_by_the_book(const Window& window, const Shape& shape, const Indices& launch, Interval part) {
    const Index extent = shape[window.axis];
    Elements rows;
    for (Index i = part.first; i < part.last; ++i) {
        const Index unit = window.kind == Window::Kind::each_group ? (i - launch.range.first) / launch.group : i;
        for (Index row = unit * window.rows; row < (unit + 1) * window.rows; ++row)
            for (Index to = row + window.offset - window.radius; to <= row + window.offset + window.radius; ++to)
                if (!window.wraps || row < extent)
                    rows.insert(window.wraps ? (to % extent + extent) % extent : to);
    }
    Elements elements;
    for (Index i = 0; i < shape.size() && !part.empty(); ++i)
        if (window.kind == Window::Kind::all || rows.contains(i / shape.stride(window.axis) % extent))
            elements.insert(i);
    return elements;
}

/// Ranks that each plan for themselves, and memories that hold for each element the number of its last write.
class Cluster {
public:
    explicit Cluster(const Shape& shape) : shape_(shape), newest_(2, std::vector<int>(shape.size())) {
        std::vector<double> weights;
        std::vector<Interval> devices;
        for (Index rank = pick(1, 4); rank > 0; --rank) {
            devices.push_back({std::ssize(weights), std::ssize(weights) + pick(1, 2)});
            while (std::ssize(weights) < devices.back().last)
                weights.push_back(static_cast<double>(pick(weights.empty() ? 1 : 0, 3)));
        }
        const Shares shares(weights, std::vector<std::uint64_t>(weights.size(), pick(0, 1) ? 40 : 1000));
        for (const Interval each : devices)
            ranks_.push_back({Replayer(shares, each), each, std::vector(2, Replayer::nothing_held())});
    }

    /// Launches over arrays `order[0]` and `order[1]`.
    void launch(const Launch& launch, std::array<std::size_t, 2> order) {
        order_ = order;
        std::vector<std::shared_ptr<const Replay>> plans;
        for (Process& rank : ranks_) {
            plans.push_back(rank.replayer.plan(launch, std::vector{rank.holdings[order[0]], rank.holdings[order[1]]}));
            for (std::size_t array = 0; array < 2; ++array) {
                rank.holdings[order[array]] = plans.back()->after[array];
                RC_ASSERT(*plans.back()->after[array] == *plans.front()->after[array]);
            }
        }
        Index covered = launch.indices.range.first;
        for (const auto& plan : plans) {
            for (const LocalPiece& piece : plan->pieces) {
                RC_ASSERT(std::exchange(covered, piece.indices.last) == piece.indices.first);
                RC_ASSERT((piece.indices.first - launch.indices.range.first) % launch.indices.granule == 0);
                expect_newest(launch, piece, piece.interior);
            }
        }
        RC_ASSERT(covered == launch.indices.range.last);
        exchange(plans);
        for (const auto& plan : plans)
            for (const LocalPiece& piece : plan->pieces)
                expect_newest(launch, piece, piece.indices);
        for (const auto& plan : plans)
            for (const LocalPiece& piece : plan->pieces)
                write(launch, piece);
    }

private:
    struct Process {
        Replayer replayer;
        Interval devices;
        std::vector<SharedHoldings> holdings;

        [[nodiscard]] bool has(Place place) const { return devices.contains({place.device, place.device + 1}); }
    };

    int& stored(std::size_t array, Place place, Index element) { return memory_[{order_[array], place, element}]; }

    void exchange(const std::vector<std::shared_ptr<const Replay>>& plans) {
        for (std::size_t from = 0; from < ranks_.size(); ++from) {
            for (std::size_t to = 0; to < ranks_.size(); ++to) {
                const auto between = [&](std::vector<Transfer> transfers) {
                    std::erase_if(transfers, [&](const Transfer& each) {
                        return !ranks_[from].has(each.from) || !ranks_[to].has(each.to);
                    });
                    return transfers;
                };
                const std::vector<Transfer> sends = between(plans[from]->transfers);
                RC_ASSERT(sends == between(plans[to]->transfers));
                for (const Transfer& send : sends) {
                    for (const Index i : elements_of(send.elements)) {
                        // Whatever moves is news to its receiver, so nothing moves twice.
                        RC_ASSERT(stored(send.array, send.to, i) != stored(send.array, send.from, i));
                        stored(send.array, send.to, i) = stored(send.array, send.from, i);
                    }
                }
            }
        }
    }

    void expect_newest(const Launch& launch, const LocalPiece& piece, Interval part) {
        for (const ArrayUse& use : launch.uses) {
            for (const Window* window : {&use.reads, &use.writes}) {
                for (const Index i : touched_by_the_book(*window, shape_, launch.indices, part)) {
                    RC_ASSERT(stored(use.array, piece.place, i) == newest_[order_[use.array]][i]);
                    RC_ASSERT(piece.spans[use.array].contains({i, i + 1}));
                }
            }
        }
    }

    void write(const Launch& launch, const LocalPiece& piece) {
        const ArrayUse& use = launch.uses[1];
        for (const Index i : touched_by_the_book(use.writes, shape_, launch.indices, piece.indices))
            stored(use.array, piece.place, i) = ++newest_[order_[use.array]][i];
    }

    Shape shape_;
    std::vector<Process> ranks_;
    std::vector<std::vector<int>> newest_;
    std::map<std::tuple<std::size_t, Place, Index>, int> memory_;
    std::array<std::size_t, 2> order_{};
};

Launch any_launch(const Shape& shape) {
    const int axis = static_cast<int>(pick(0, shape.axes() - 1));
    const Index group = pick(1, 3);
    const Index first = pick(0, 1) * pick(0, shape[axis] - 1);
    const Index last = pick(0, 1) ? shape[axis] : pick(first + 1, shape[axis]);
    const Indices indices{{first, first + (last - first + group - 1) / group * group}, group, group};
    const std::array reads{Window(own), halo(pick(1, 5)),       halo(pick(1, 5), periodic).shift(pick(-2, 2)),
                           all,         own.shift(-pick(1, 3)), per_group()};
    const Window read = reads[pick(0, reads.size() - 1)].along(axis);
    const Window written = (pick(0, 3) == 0 ? per_group() : own.shift(-pick(0, 1))).along(axis);
    const bool in_place = pick(0, 2) == 0;
    return {indices,
            {{0, shape, 4, Access::in, read, read},
             {1, shape, 4, in_place ? Access::inout : Access::out, in_place ? read : written, written}}};
}

TEST(PlanProperty, ReadsAreTheNewestSendsHaveReceivesAndNothingMovesTwice) {
    EXPECT_TRUE(rc::check([] {
        const std::array shapes{Shape{pick(1, 40)}, Shape{pick(1, 12), pick(1, 6)}, Shape{pick(1, 4), pick(1, 5), 2}};
        const Shape shape = shapes[pick(0, 2)];
        Cluster cluster(shape);
        // Few launches, often repeated, so that replays are tested too.
        const std::array launches{any_launch(shape), any_launch(shape), any_launch(shape)};
        for (int step = 0; step < 10; ++step) {
            const auto source = static_cast<std::size_t>(pick(0, 1));
            cluster.launch(launches[pick(0, 2)], {source, 1 - source});
        }
    }));
}

} // namespace
} // namespace clfleet::plan
