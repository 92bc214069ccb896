#include "support/fleet.hpp"
#include "support/scratch.hpp"

#include <clfleet/clfleet.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <thread>

namespace clfleet::test {
namespace {

constexpr Index height = 40;
constexpr Index width = 31;

/// One rule and one shape, so that these tests need one kernel.
struct Run : testing::Test {
    Run() {
        stencil.field("u", grid).set("rate", 0.25F).set("source", 0.0F);
        restart();
    }
    void restart() {
        grid.generate([](Index y, Index) { return y == 0 ? 1 : 0; });
    }

    Array<float> grid = fleet().array<float>({height, width});
    Stencil stencil{fleet(), "#define SUM (u(-1,0) + u(1,0) + u(0,-1) + u(0,1))\nrate * SUM + source * (int)step"};
};

TEST_F(Run, ParametersChangeBetweenRunsAndStepsAreCounted) {
    stencil.set("rate", 0.5F).run(1);
    EXPECT_EQ(grid.at(1, 1), 0.5F);
    stencil.set("rate", 0.0F).set("source", 2.0F).run(30, {.first_step = 100});
    EXPECT_EQ(grid.at(1, 1), 2 * 129);
    EXPECT_EQ(grid.at(0, 1), 1);
}

TEST_F(Run, ANanSpreadsOnlyAsFarAsTheRuleCarriesIt) {
    grid.generate([](Index y, Index x) { return y == 20 && x == 15 ? std::numeric_limits<float>::quiet_NaN() : 1; });
    stencil.run(9);
    const std::vector<float> cells = grid.gather();
    for (Index cell = 0; cell < grid.size(); ++cell) {
        const Index away = std::abs(cell / width - 20) + std::abs(cell % width - 15);
        ASSERT_EQ(std::isnan(cells[cell]), away <= 9 && away % 2 == 1) << cell;
    }
}

TEST_F(Run, StopsAtTheFirstExaminedStepBelowTheTolerance) {
    const Stepped result = stencil.run(100000, {.first_step = 3, .tolerance = 1e-4, .check_every = 50});
    ASSERT_TRUE(result.converged);
    EXPECT_EQ((result.steps + 3) % 50, 0);
    const std::vector<float> converged = grid.gather();

    const auto change_after = [&](Index steps) {
        stencil.run(steps - 1);
        const std::vector<float> before = grid.gather();
        stencil.run(1);
        const std::vector<float> after = grid.gather();
        float largest = 0;
        for (Index cell = 0; cell < grid.size(); ++cell)
            largest = std::max(largest, std::abs(after[cell] - before[cell]));
        return largest;
    };
    restart();
    EXPECT_GE(change_after(result.steps - 50), 1e-4);
    EXPECT_EQ(change_after(50), result.change);
    EXPECT_EQ(grid.gather(), converged);
}

TEST_F(Run, ARunThatBlowsUpDoesNotConverge) {
    const Stepped result = stencil.set("rate", -1e30F).run(200, {.tolerance = 1e-4, .check_every = 50});
    EXPECT_FALSE(result.converged);
    EXPECT_EQ(result.steps, 200);
    grid.fill(std::numeric_limits<float>::quiet_NaN());
    EXPECT_FALSE(stencil.run(50, {.tolerance = 1e-4, .check_every = 50}).converged);
}

TEST_F(Run, BuiltInFunctionsSeeSmallCellsAtTheirOwnWidth) {
    const auto cells = fleet().array_of(std::vector<std::uint8_t>{200, 100, 250, 3});
    Stencil(fleet(), "add_sat(u, u(1))").field("u", cells).boundary(Boundary::periodic).run(1);
    EXPECT_EQ(cells.gather(), (std::vector<std::uint8_t>{255, 255, 253, 203}));
    // As a uint, the difference less 5 would never be negative.
    Stencil(fleet(), "abs_diff(u, u(1)) - 5 < 0").field("u", cells).boundary(Boundary::periodic).run(1);
    EXPECT_EQ(cells.gather(), (std::vector<std::uint8_t>{1, 1, 0, 0}));
}

TEST_F(Run, AnOscillatorAtItsTurningPointHasNotConverged) {
    const auto now = fleet().array_of(std::vector<float>(8, 1));
    Stencil oscillator(fleet(), "u - before");
    oscillator.field("u", now).previous("before", now.copy(), "u");
    const Stepped result = oscillator.run(6, {.tolerance = 1e-6, .check_every = 1});
    EXPECT_FALSE(result.converged);
    EXPECT_EQ(result.change, 1);
}

TEST_F(Run, OneDeviceCanTakeAGridThatLayOnTwo) {
    Settings settings = Settings::from_environment();
    settings.weights.assign(fleet().device_count(), 1);
    settings.weights.front() = 1000;
    const Fleet lopsided(settings);
    auto flat = lopsided.array<float>({128 * 4096});
    flat.generate([](Index i) { return i % 251; });
    const auto evenly = fleet().array_of(flat.gather()).reshape({128, 4096});
    const auto unevenly = flat.reshape({128, 4096});
    for (const auto& [on, cells] : {std::pair{fleet(), evenly}, {lopsided, unevenly}})
        Stencil(on, "0.5f * (u(-1,0) + u(1,0))").field("u", cells).run(48);
    EXPECT_TRUE(unevenly.gather() == evenly.gather());
}

TEST_F(Run, PartialSnapshotsOfAKilledJobAreRemoved) {
    const Scratch scratch;
    const std::filesystem::path folder = fleet().broadcast((scratch / "").string());
    const std::filesystem::path ours = folder / ".u-000000007.npy.0123456789abcdef.clfleet-part";
    const std::filesystem::path others = folder / ".v-000000007.npy.0123456789abcdef.clfleet-part";
    fleet().together([&] {
        for (const std::filesystem::path& file : {ours, others})
            std::ofstream{file};
    });
    stencil.run(2, {.snapshot_every = 2, .snapshot_folder = folder});
    fleet().together([&] {
        EXPECT_FALSE(exists(ours));
        EXPECT_TRUE(exists(others));
    });
}

TEST_F(Run, SnapshotsHoldTheirStepsAndArriveOnAnotherThread) {
    std::vector<std::pair<Index, std::vector<float>>> seen;
    const auto keep = [&, caller = std::this_thread::get_id()](const Snapshot& snapshot) {
        EXPECT_NE(std::this_thread::get_id(), caller);
        EXPECT_EQ(snapshot.rows, grid.local_rows());
        seen.push_back({snapshot.step, {snapshot.field<float>().begin(), snapshot.field<float>().end()}});
    };
    stencil.run(35, {.first_step = 5, .on_snapshot = keep, .snapshot_every = 20});
    ASSERT_EQ(seen.size(), 2);
    restart();
    stencil.run(15);
    EXPECT_EQ(seen[0], std::pair(Index{20}, grid.local()));
    stencil.run(20);
    EXPECT_EQ(seen[1], std::pair(Index{40}, grid.local()));
}

TEST_F(Run, ASnapshotThatFailsOnOneRankStopsAll) {
    const auto fail = [last = fleet().rank() == fleet().ranks() - 1](const Snapshot&) {
        if (last)
            throw Error("the disk is full");
    };
    EXPECT_THAT([&] { stencil.run(100, {.on_snapshot = fail, .snapshot_every = 10}); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("the disk is full")));
}

TEST_F(Run, ALongRunReportsProgressAndTunesWithoutChangingAByte) {
    std::vector<Index> reports;
    stencil.set("source", 1e-6F).run(20000, {.on_progress = [&](Index done) { reports.push_back(done); }});
    EXPECT_TRUE(std::is_sorted(reports.begin(), reports.end()));
    EXPECT_EQ(reports.back(), 20000);
    const std::vector<float> at_once = grid.gather();
    restart();
    for (Index done = 0; done < 20000; done += 100)
        stencil.run(100, {.first_step = done});
    EXPECT_EQ(grid.gather(), at_once);
}

TEST_F(Run, AnEmptyGridTakesItsSteps) {
    EXPECT_EQ(Stencil(fleet(), "u(1,0)").field("u", fleet().array<float>({0, 3})).run(5).steps, 5);
}

TEST_F(Run, APeriodicGridNeedsLittleMoreThanTwoArrays) {
    const Fleet fresh;
    auto large = fresh.array<std::uint8_t>({9000, 4096});
    large.generate([](Index y, Index) { return y == 0; });
    Stencil(fresh, "u(1,0)").field("u", large).boundary(Boundary::periodic).run(2);
    EXPECT_LE(fresh.statistics().peak_device_bytes, 1.05 * 2 * large.size() / fresh.ranks());
    EXPECT_EQ(large.at(8998, 7), 1);
}

TEST(HugeGrid, HasItsLastCellsRight) {
    const RankInfo here = fleet().survey().front();
    const DeviceInfo& device = here.available[here.used.front()];
    if (device.kind != DeviceKind::gpu || device.memory < std::uint64_t{24} << 30)
        GTEST_SKIP() << "needs a GPU with 24 GiB";
    constexpr Index steps = 14;
    for (const auto& [shape, shift] : {std::pair{Shape(Index{5'000'000'000}), "u(1)"},
                                       {Shape(70001, 70003), "u(1,0)"},
                                       {Shape(1700, 1700, 1700), "u(1,0,0)"}}) {
        const auto grid = fleet().array<std::uint8_t>(shape);
        Stencil stencil(fleet(), std::string("step == 0 ? coord(0) & 127 : ") + shift);
        stencil.field("u", grid).boundary(Boundary::periodic).run(steps);
        for (const Index row : {Index{0}, shape.rows() - 1000, shape.rows() - 1})
            EXPECT_EQ(grid.at((row + 1) * shape.row_size() - 1), (row + steps - 1) % shape.rows() & 127)
                << shape.text();
    }
}

} // namespace
} // namespace clfleet::test
