// Tasks whose work is done by the host through mapped slabs: the runtime alone, with no kernel in the way.
#include "runtime/scheduler.hpp"
#include "support/fleet.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

namespace clfleet::runtime {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// For each use, the array's element at a flat index.
using Elements = std::function<int&(std::size_t use, Index element)>;

void for_each_index(const Fleet& fleet, Index count, const std::vector<Use>& uses,
                    const std::function<void(Index, const Elements&)>& body) {
    const std::vector<std::string> names(uses.size(), "a");
    const Task task{"test", 0, {{0, count}}, uses, names, /*items_per_index=*/1 << 22, /*is_users_kernel=*/true};
    run(*fleet.state(), task, [&](const Piece& piece) {
        std::vector<int*> mapped;
        for (const SlabView& slab : piece.slabs) {
            // A GPU would write a writable input back whole, over the halos that have arrived meanwhile.
            const cl_map_flags flags = CL_MAP_READ | (uses[mapped.size()].access == Access::in ? 0 : CL_MAP_WRITE);
            mapped.push_back(static_cast<int*>(clEnqueueMapBuffer(piece.device.queue(), slab.buffer, CL_TRUE, flags, 0,
                                                                  slab.elements.size() * sizeof(int), 0, nullptr,
                                                                  nullptr, nullptr)));
        }
        const Elements elements = [&](std::size_t use, Index element) -> int& {
            if (!piece.slabs[use].elements.contains({element, element + 1}))
                throw Error("outside the slab");
            return mapped[use][element - piece.slabs[use].elements.first];
        };
        for (Index i = piece.indices.first; i < piece.indices.last; ++i)
            body(i, elements);
        for (std::size_t use = 0; use < mapped.size(); ++use)
            clEnqueueUnmapMemObject(piece.device.queue(), piece.slabs[use].buffer, mapped[use], 0, nullptr, nullptr);
    });
}

Array<int> counting(const Fleet& fleet, const Shape& shape) {
    auto a = fleet.array<int>(shape);
    a.generate([](Index i) { return i; });
    return a;
}

/// Moves the elements `distance` places left, `steps` times, and checks where they end up.
void expect_shifts_work(const Fleet& fleet, Index size, Index distance, int steps) {
    auto a = counting(fleet, size);
    auto b = fleet.array<int>(size);
    for (int step = 0; step < steps; ++step, swap(a, b))
        for_each_index(fleet, size, {in(a, halo(distance)), out(b, own)},
                       [&](Index i, const Elements& at) { at(1, i) = at(0, std::min(i + distance, size - 1)); });
    std::vector<int> expected(size);
    for (Index i = 0; i < size; ++i)
        expected[i] = static_cast<int>(std::min(i + steps * distance, size - 1));
    EXPECT_EQ(a.gather(), expected);
}

Fleet fleet_with_memory(std::uint64_t bytes) {
    Settings settings = Settings::from_environment();
    settings.memory = {bytes};
    return Fleet(settings);
}

TEST(Task, HalosArriveAlsoFromBeyondTheNeighbours) {
    expect_shifts_work(test::fleet(), 2003, 1, 5);
    expect_shifts_work(test::fleet(), 2003, 900, 2);
    expect_shifts_work(test::fleet(), 2, 1, 1);
}

TEST(Task, OnlyHalosMoveAndMemoryStaysNearTheArraysSize) {
    const Fleet fleet;
    expect_shifts_work(fleet, 100'000, 3, 4);
    Statistics total;
    for (const Statistics& each : fleet.state()->allgather(fleet.statistics())) {
        total.bytes_moved += each.bytes_moved;
        total.peak_device_bytes += each.peak_device_bytes;
    }
    EXPECT_EQ(total.bytes_moved, sizeof(int) * 4 * 3 * 2 * (fleet.device_count() - 1));
    EXPECT_LE(total.peak_device_bytes, 1.05 * 2 * 100'000 * sizeof(int));
}

TEST(Task, ArrayLargerThanAnyBufferWorksUntilMemoryEnds) {
    const Fleet fleet = fleet_with_memory(100'000);
    expect_shifts_work(fleet, 10'000 * fleet.device_count(), 2, 3);
    EXPECT_THAT([&] { counting(fleet, 30'000 * fleet.device_count()); },
                ThrowsMessage<Error>(testing::ContainsRegex("cannot allocate .* on rank [0-9], device")));
}

TEST(Task, RowsAndColumnsTakeTurnsAndUnwrittenElementsKeepTheirValues) {
    const Fleet& fleet = test::fleet();
    auto a = counting(fleet, {37, 41});
    for_each_index(fleet, 41, {out(a, own.along(1))}, [](Index x, const Elements& at) { at(0, 20 * 41 + x) = -1; });
    for_each_index(fleet, 37, {inout(a, own)}, [](Index y, const Elements& at) { at(0, y * 41 + 30) *= 2; });
    std::vector<int> expected(a.size());
    for (int i = 0; i < a.size(); ++i)
        expected[i] = (i / 41 == 20 ? -1 : i) * (i % 41 == 30 ? 2 : 1);
    EXPECT_EQ(a.gather(), expected);
}

TEST(Task, WindowFunctionIsAskedAtEveryLaunch) {
    const Fleet& fleet = test::fleet();
    const auto a = counting(fleet, 5000);
    auto b = fleet.array<int>(100);
    Index start = 0;
    const Window moving = window([&](Index first, Index last) {
        return std::vector<Rows>{{start + first, start + last}};
    });
    for (; start < 5000; start += 1200) {
        for_each_index(fleet, 100, {in(a, moving), out(b, own)},
                       [&](Index i, const Elements& at) { at(1, i) = at(0, start + i); });
        EXPECT_EQ(b.sum(), 100 * start + 4950);
    }
}

TEST(Task, ReductionsIncludeTheOldContentsAndFeedLaterLaunches) {
    const Fleet& fleet = test::fleet();
    for (const Index bins : {3, 30'000}) {
        auto counts = fleet.array<int>(bins);
        auto least = fleet.array<int>(1);
        least.fill(-5);
        for (int round = 0; round < 2; ++round)
            for_each_index(fleet, 10 * bins, {reduce(counts, sum), reduce(least, minimum)},
                           [&](Index i, const Elements& at) {
                               at(0, i % bins) += static_cast<int>(i % bins);
                               at(1, 0) = std::min(at(1, 0), static_cast<int>(i));
                           });
        for_each_index(fleet, bins, {inout(counts, own), in(least, all)},
                       [](Index i, const Elements& at) { at(0, i) += at(1, 0); });
        std::vector<int> expected(bins);
        for (int i = 0; i < bins; ++i)
            expected[i] = 20 * i - 5;
        EXPECT_EQ(counts.gather(), expected);
    }
}

TEST(Task, ScatterMergesChangesAndTheLastPieceWins) {
    const Fleet& fleet = test::fleet();
    auto a = counting(fleet, 1009);
    std::vector<int> expected = a.gather();
    for (int round = 1; round <= 2; ++round) {
        const auto write = [&](Index i, const Elements& at) {
            at(0, (i * 37 + round) % 1009) = static_cast<int>(-i * round);
            at(0, 500) = static_cast<int>(i * round);
        };
        for_each_index(fleet, 300, {scatter(a, all)}, write);
        for (Index i = 0; i < 300; ++i)
            write(i, [&](std::size_t, Index element) -> int& { return expected[element]; });
        EXPECT_EQ(a.gather(), expected);
    }
}

TEST(Task, ScatterPassesManyChangesThroughLittleMemory) {
    const Fleet fleet = fleet_with_memory(512 << 10);
    constexpr Index size = 30'011;
    auto a = counting(fleet, size);
    std::vector<int> expected = a.gather();
    // Every piece changes most groups, and many elements that others change too. Then it changes few.
    for (const Index count : {2 * size + 5, Index{40}}) {
        const auto write = [&](Index i, const Elements& at) { at(0, i * 7919 % size) = static_cast<int>(-i - count); };
        for_each_index(fleet, count, {scatter(a, all)}, write);
        for (Index i = 0; i < count; ++i)
            write(i, [&](std::size_t, Index element) -> int& { return expected[element]; });
        EXPECT_EQ(a.gather(), expected);
    }
}

TEST(Task, ScatterNeedsNoRoomForASecondCopy) {
    const Fleet fleet = fleet_with_memory(512 << 10);
    const Index size = 100'003 * Index{fleet.device_count()};
    auto a = counting(fleet, size);
    std::vector<int> expected = a.gather();
    const auto write = [&](Index i, const Elements& at) {
        if (i % 5 == 0 && i + 1 < size)
            at(0, i + 1) = static_cast<int>(-i - 1);
    };
    for_each_index(fleet, size, {scatter(a, halo(1))}, write);
    for (Index i = 0; i < size; ++i)
        write(i, [&](std::size_t, Index element) -> int& { return expected[element]; });
    EXPECT_TRUE(a.gather() == expected);
}

TEST(Task, BareArrayRunsUndivided) {
    const auto a = counting(test::fleet(), 1000);
    for_each_index(test::fleet(), 999, {Use{a}}, [](Index i, const Elements& at) { at(0, i + 1) += at(0, i); });
    EXPECT_EQ(a.at(999), 999 * 1000 / 2);
}

TEST(Task, RefusalNamesTheArgument) {
    const auto a = counting(test::fleet(), 100);
    const auto refused = [](const std::vector<Use>& uses, const char* text) {
        EXPECT_THAT([&] { for_each_index(test::fleet(), 100, uses, [](Index, const Elements&) {}); },
                    ThrowsMessage<Error>(AllOf(HasSubstr("test, argument 'a'"), HasSubstr(text))));
    };
    refused({in(a, own.along(1))}, "axis 1");
    refused({in(a, halo(-1))}, "halo of 0 or more");
    refused({reduce(a, sum), in(a, own)}, "a second time");
    refused({in(Fleet().array<int>(100), own)}, "another fleet");
}

TEST(Task, FixedWeightsDecideTheRows) {
    Settings settings = Settings::from_environment();
    settings.weights.assign(test::fleet().device_count(), 0);
    settings.weights.back() = 1;
    const Fleet fleet(settings);
    EXPECT_EQ(fleet.array<int>(100).local_rows().size(), fleet.rank() == fleet.ranks() - 1 ? 100 : 0);
    expect_shifts_work(fleet, 100, 1, 2);
}

TEST(UnequalDevices, WorkLeavesASlowDeviceAndTheResultStaysRight) {
    const Fleet& fleet = test::fleet();
    if (!fleet.state()->scheduler().balancer())
        GTEST_SKIP() << "the devices are all alike";
    auto a = counting(fleet, 1000);
    const Index rows_before = a.local_rows().size();
    for (int step = 0; step < 12; ++step) {
        for_each_index(fleet, 1000, {inout(a, own)}, [&](Index i, const Elements& at) {
            ++at(0, i);
            if (fleet.rank() == 1)
                std::this_thread::sleep_for(std::chrono::microseconds(200));
        });
    }
    EXPECT_EQ(a.sum(), 999 * 1000 / 2 + 12 * 1000);
    if (fleet.rank() == 1) {
        EXPECT_LT(a.local_rows().size(), rows_before / 2);
    }
}

} // namespace
} // namespace clfleet::runtime
