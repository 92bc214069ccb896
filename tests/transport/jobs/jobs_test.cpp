#include "support/scratch.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace clfleet::test {
namespace {

using testing::HasSubstr;

constexpr int timed_out = 124;
constexpr int no_namespaces = 77;
constexpr std::string_view transfer_tests = "transport-tests --gtest_filter='Transfers.*'";

Outcome play(std::string_view scenario, int ranks) {
    return Scratch().shell(fmt::format("timeout 40 \"$MPIEXEC\" -n {} transport-scenario {}", ranks, scenario));
}

void expect_success(const Outcome& outcome, std::string_view out) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, out);
}

void expect_failure(const Outcome& outcome, const std::string& message) {
    EXPECT_THAT(outcome.status, testing::Not(testing::AnyOf(0, timed_out)));
    EXPECT_THAT(outcome.err, HasSubstr(message));
}

TEST(Job, AStaticChannelOutlivesTheCallersSingleThreadedMpi) {
    expect_success(play("outlive-callers-mpi", 2), "2 ranks\n");
}

TEST(Job, ChannelsFollowOneAnotherAndOutliveMainWithOrWithoutALauncher) {
    expect_success(play("outlive-own-mpi", 2), "2 ranks\n2 ranks\n");
    expect_success(Scratch().shell("transport-scenario outlive-own-mpi"), "1 ranks\n1 ranks\n");
}

TEST(Job, AChannelCanSpanPartOfTheWorld) {
    expect_success(play("use-part-of-the-world", 3), "2 ranks\n");
}

TEST(Job, ARankThatExitsBetweenChannelsEndsTheOthers) {
    expect_failure(play("leave-between-channels", 2), "another rank's program has ended");
}

TEST(Job, AFailureEndsItWithOneReportEvenIfARankIsAway) {
    const Outcome outcome = play("fail-while-one-is-away", 3);
    expect_failure(outcome, "reported: the input is missing");
    EXPECT_EQ(outcome.err.find("reported"), outcome.err.rfind("reported"));
}

TEST(Job, AFailureReachesRanksThatOpenAnotherChannelInTheCallersMpi) {
    expect_failure(play("fail-before-a-second-channel", 2), "reported: the input is missing");
}

TEST(Job, AnUncaughtErrorEndsItWithOneLine) {
    const Outcome outcome = play("leave-an-error-uncaught", 3);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("clfleet: rank 1 failed: the input is missing\n"));
    EXPECT_EQ(outcome.err.find("is missing"), outcome.err.rfind("is missing"));
}

TEST(Job, DifferentCallsThatSendNothingStillFailIt) {
    expect_failure(play("differ-without-messages", 2), "the ranks have made different calls");
}

TEST(Job, ALongWaitSaysWhoWaitsForWhom) {
    const Outcome outcome = play("wait-in-a-chain", 3);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("rank 1 has waited 1 s in 'relay' for rank 0, which does not answer"));
    EXPECT_THAT(outcome.err, HasSubstr("rank 2 has waited 1 s in 'relay' for rank 1, which waits for rank 0"));
}

TEST(Job, TransfersWorkInLittleSharedMemoryAndLeaveNoneBehind) {
    const Scratch scratch;
    if (scratch.shell("unshare --mount mount -t tmpfs none /dev/shm").status != 0)
        GTEST_SKIP() << "cannot make a mount namespace here";
    // Room for no window at all, and for a few of its slots.
    for (const int mebibytes : {10, 24}) {
        scratch.write("job", fmt::format("mount -t tmpfs -o size={}m none /dev/shm && \"$MPIEXEC\" -n 2 {} >&2 && "
                                         "ls /dev/shm",
                                         mebibytes, transfer_tests));
        expect_success(scratch.shell("timeout 120 unshare --mount sh job"), "");
    }
}

TEST(Job, TransfersWorkOverTcpBetweenThreeHosts) {
    const Outcome outcome = Scratch().shell(
        "timeout 200 \"$CLFLEET_SOURCE_DIR/scripts/hosts\" 3 transport-tests --gtest_filter=-*LongWait*");
    if (outcome.status == no_namespaces)
        GTEST_SKIP() << outcome.err;
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("PASSED"));
}

} // namespace
} // namespace clfleet::test
