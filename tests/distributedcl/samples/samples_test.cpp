#include "support/scratch.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <iterator>

namespace clfleet::test {
namespace {

using testing::HasSubstr;

std::string on_ranks(int ranks, std::string_view command) {
    return fmt::format("timeout 100 \"$MPIEXEC\" -n {} {}", ranks, command);
}

/// The temperatures of a text world.
std::vector<float> temperatures(const std::string& world) {
    std::istringstream text(world.substr(world.rfind("-\n") + 1));
    return {std::istream_iterator<float>(text), {}};
}

TEST(Samples, TwoRanksTalkWhileTheirFirstQueueWaitsForASleeper) {
    const Outcome outcome = Scratch().shell(on_ranks(4, "nonblocking_communication 2"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const std::string while_asleep = outcome.out.substr(0, outcome.out.find("Machine 0 called EnqueueWriteBuffer"));
    EXPECT_THAT(while_asleep, HasSubstr("Machine 1 waiting for first EnqueueReadBuffer"));
    EXPECT_THAT(while_asleep, HasSubstr("Machine 2 waiting for first EnqueueReadBuffer"));
}

TEST(Samples, HeatAgreesWithTheCommandLineOnAnyNumberOfRanks) {
    const Scratch scratch;
    for (const auto& [side, ranks] : {std::pair{23, 1}, {23, 3}, {4, 5}}) {
        const Outcome expected =
            scratch.shell(fmt::format("clfleet heat make {} | tee world | clfleet heat step 0.5 60 --exact", side));
        const Outcome outcome = scratch.shell(on_ranks(ranks, "step_world_distributed 0.5 60 <world"));
        ASSERT_EQ(expected.status + outcome.status, 0) << expected.err << outcome.err;
        ASSERT_EQ(temperatures(expected.out).size(), side * side);
        EXPECT_THAT(temperatures(outcome.out),
                    testing::Pointwise(testing::FloatNear(2e-6F), temperatures(expected.out)));
    }
}

TEST(Samples, ABadWorldEndsEveryRank) {
    const Outcome outcome = Scratch().shell("echo nonsense | " + on_ranks(2, "step_world_distributed"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("as a heat world"));
}

} // namespace
} // namespace clfleet::test
