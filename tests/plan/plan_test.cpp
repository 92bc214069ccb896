#include "plan/balancer.hpp"
#include "plan/replay.hpp"

#include <gmock/gmock.h>

namespace clfleet::plan {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

Shares equal_shares(int devices, std::uint64_t largest_buffer = 1 << 30) {
    return {std::vector<double>(devices, 1), std::vector<std::uint64_t>(devices, largest_buffer)};
}

ArrayUse use(std::size_t array, const Shape& shape, Access access, const Window& window) {
    return {array, shape, sizeof(float), access, window, window};
}

Launch over_rows(Index rows, std::vector<ArrayUse> uses) {
    return {{{0, rows}}, std::move(uses)};
}

/// One array's holdings after the launch.
SharedHoldings written_by(const Launch& launch, const Shares& shares) {
    return Replayer(shares, {0, 1}).plan(launch, {&Replayer::nothing_held(), 1})->after[0];
}

TEST(Plan, HaloFetchesOneRowFromEachNeighbourAndLeavesTheRestAsInterior) {
    const Shape shape{12, 10};
    const SharedHoldings rows = written_by(over_rows(12, {use(0, shape, Access::out, own)}), equal_shares(3));
    const auto plan =
        Replayer(equal_shares(3), {1, 2}).plan(over_rows(12, {use(0, shape, Access::in, halo(1))}), {&rows, 1});
    EXPECT_THAT(plan->transfers,
                ElementsAre(Transfer{0, {1}, {0}, Interval{40, 50}}, Transfer{0, {0}, {1}, Interval{30, 40}},
                            Transfer{0, {2}, {1}, Interval{80, 90}}, Transfer{0, {1}, {2}, Interval{70, 80}}));
    EXPECT_EQ(plan->pieces.at(0).indices, (Interval{4, 8}));
    EXPECT_EQ(plan->pieces.at(0).interior, (Interval{5, 7}));
}

TEST(Plan, RowsBecomeColumnsInOneRectangleForEachPair) {
    const Shape shape{8, 6};
    const SharedHoldings rows = written_by(over_rows(8, {use(0, shape, Access::out, own)}), equal_shares(2));
    const auto plan =
        Replayer(equal_shares(2), {0, 1}).plan(over_rows(6, {use(0, shape, Access::in, own.along(1))}), {&rows, 1});
    EXPECT_THAT(plan->transfers, ElementsAre(Transfer{0, {1}, {0}, Region(plan::Run{24, 3, 6, 4})},
                                             Transfer{0, {0}, {1}, Region(plan::Run{3, 3, 6, 4})}));
}

TEST(Plan, ElementsNeverWrittenNeedNoTransfer) {
    const Launch launch = over_rows(12, {use(0, 12, Access::in, all)});
    EXPECT_THAT(Replayer(equal_shares(3), {1, 2}).plan(launch, {&Replayer::nothing_held(), 1})->transfers, IsEmpty());
}

TEST(Plan, PingPongOfThousandsOfRanksSettlesIntoOneReplay) {
    const Shape shape{40960, 100};
    const Launch launch = over_rows(40960, {use(0, shape, Access::in, halo(1)), use(1, shape, Access::out, own)});
    Replayer replayer(equal_shares(4096), {2000, 2001});
    std::vector<SharedHoldings> holdings(2, Replayer::nothing_held());
    std::vector<std::shared_ptr<const Replay>> replays;
    for (int step = 0; step < 5; ++step) {
        replays.push_back(replayer.plan(launch, holdings));
        holdings = {replays.back()->after[1], replays.back()->after[0]};
    }
    EXPECT_EQ(replays[3], replays[4]);
    EXPECT_EQ(replays[4]->transfers.size(), 4);
}

TEST(Plan, RefusesOverlappingWritesAlsoThroughOneArrayPassedTwice) {
    for (const Launch& launch : {over_rows(12, {use(0, 12, Access::out, halo(1))}),
                                 over_rows(12, {use(0, 13, Access::out, own), use(0, 13, Access::out, own.shift(1))})})
        EXPECT_THAT([&] { written_by(launch, equal_shares(2)); }, ThrowsMessage<Refusal>(HasSubstr("both write row")));
}

TEST(Cut, FallsBetweenWorkGroupsCountedFromTheOffset) {
    const Launch launch{{{3, 99}, 16, 16}, {use(0, 100, Access::out, own)}};
    EXPECT_THAT(cut(launch, equal_shares(3)),
                ElementsAre(Piece{{0}, {3, 35}}, Piece{{1}, {35, 67}}, Piece{{2}, {67, 99}}));
}

TEST(Cut, BoundaryLaunchRunsWhereItsRowsLive) {
    EXPECT_THAT(cut(over_rows(2, {use(0, 100, Access::out, own.shift(98))}), equal_shares(4)),
                ElementsAre(Piece{{3}, {0, 2}}));
}

TEST(Cut, FollowsWeightsAndSkipsADeviceOfWeightZero) {
    const Shares shares(std::vector<double>{3, 0, 1}, {1 << 30, 1 << 30, 1 << 30});
    EXPECT_THAT(cut(over_rows(100, {use(0, 100, Access::out, own)}), shares),
                ElementsAre(Piece{{0}, {0, 75}}, Piece{{2}, {75, 100}}));
}

TEST(Cut, ArrayBeyondTheLargestBufferGetsSeveralSlabs) {
    EXPECT_THAT(cut(over_rows(90, {use(0, 90, Access::out, own)}), equal_shares(1, 160)),
                ElementsAre(Piece{{0, 0}, {0, 30}}, Piece{{0, 1}, {30, 60}}, Piece{{0, 2}, {60, 90}}));
}

TEST(Cut, TakesAPaddedRangeButNotOneAWholeGroupTooLong) {
    const auto cut_range = [](Index last) {
        return cut({{{0, last}, 16, 16}, {use(0, 97, Access::out, own)}}, equal_shares(1));
    };
    EXPECT_THAT(cut_range(112), ElementsAre(Piece{{0}, {0, 112}}));
    EXPECT_THAT([&] { cut_range(128); }, ThrowsMessage<Refusal>(HasSubstr("a whole work-group past the 97 rows")));
}

/// The weights that two devices end with, given their seconds for a whole launch. The estimate is 3 to 2.
std::vector<double> settled_weights(double first, double second, double messages) {
    Balancer balancer(std::vector<std::uint64_t>{7, 8}, std::vector<double>{3, 2});
    for (int launch = 0; launch < 1000; ++launch) {
        const std::vector<double> weights = balancer.weights();
        const double hiccup = launch == 3 ? 1 : 0;
        if (balancer.should_time(1))
            balancer.learn(1, std::vector{first * weights[0] + hiccup, second * weights[1]}, messages);
    }
    return balancer.weights();
}

TEST(Balancer, FollowsMeasuredThroughputThroughAHiccup) {
    EXPECT_THAT(settled_weights(0.01, 0.03, 0), ElementsAre(DoubleNear(0.75, 1e-9), DoubleNear(0.25, 1e-9)));
    EXPECT_THAT(settled_weights(0.04, 0.01, 0), ElementsAre(DoubleNear(0.2, 1e-9), DoubleNear(0.8, 1e-9)));
}

TEST(Balancer, DropsADeviceThatDoesNotRepayItsMessages) {
    EXPECT_THAT(settled_weights(0.01, 0.3, 0), ElementsAre(1, 0));
    EXPECT_THAT(settled_weights(1e-4, 1.5e-4, 1e-4), ElementsAre(1, 0));
}

} // namespace
} // namespace clfleet::plan
