#include "support/opencl.hpp"
#include "transport/channel.hpp"

#include <gmock/gmock.h>

#include <ctime>
#include <thread>

namespace clfleet::transport {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Failures : public testing::Test {
protected:
    void SetUp() override {
        if (witness.size() < 2)
            GTEST_SKIP() << "needs two ranks";
    }

    /// Runs `work` on a channel of its own, as a program's main would, and returns what each rank reports.
    std::vector<std::string> reports(const std::function<void(Channel&)>& work) {
        std::string report;
        {
            Channel channel;
            try {
                work(channel);
            } catch (const Error& error) {
                report = channel.abandon(error) ? error.what() : "";
            }
        }
        std::vector<std::string> all = witness.allgather(report);
        std::erase(all, "");
        return all;
    }

    Channel witness;
    const Rank rank = witness.rank();
    const bool is_last = rank == witness.size() - 1;
};

TEST_F(Failures, OnlyTheRankThatFailsReports) {
    const auto work = [&](Channel& channel) {
        if (is_last)
            throw Error("no input");
        const auto wait_for_all = [&] { channel.barrier(); };
        EXPECT_THAT(wait_for_all, ThrowsMessage<PeerError>(HasSubstr("failed: no input")));
        channel.barrier();
    };
    EXPECT_THAT(reports(work), testing::ElementsAre("no input"));
}

TEST_F(Failures, OneReportsWhenAllFail) {
    EXPECT_THAT(reports([](Channel&) { throw Error("no device"); }), testing::ElementsAre("no device"));
}

TEST_F(Failures, ACollectiveThatAFailedRankHasCompletedCompletesEverywhere) {
    for (int round = 0; round < 10; ++round) {
        (void)reports([](Channel& channel) {
            EXPECT_NO_THROW((void)channel.allgather("fails next"));
            throw Error("no device");
        });
    }
}

TEST_F(Failures, ARankThatReturnsEarlyIsNamed) {
    const auto work = [&](Channel& channel) {
        if (rank == 1)
            return;
        channel.note_call("save");
        channel.barrier();
    };
    EXPECT_THAT(reports(work), testing::ElementsAre(AllOf(HasSubstr("rank 1 has finished"), HasSubstr("'save'"))));
}

TEST_F(Failures, DifferentCallsAreBothNamedWhetherOrNotTheirMessagesMeet) {
    for (const Tag tag : {0, 1}) {
        const auto work = [&](Channel& channel) {
            std::array<std::byte, 4> bytes{};
            channel.note_call("array");
            channel.note_call(rank == 0 ? "gather" : "save");
            if (rank == 0)
                channel.wait(std::array{channel.send(1, tag, bytes), channel.receive(1, 5, bytes)});
            else if (rank == 1)
                channel.wait(std::array{channel.receive(0, 0, bytes)});
            EXPECT_GT(rank, 1) << "data was taken from a different call";
        };
        EXPECT_THAT(reports(work), testing::ElementsAre(
                                       testing::ContainsRegex("rank 0 calls 'gather' where rank [1-9] calls 'save'")));
    }
}

TEST_F(Failures, DifferentDetailsOfOneCallAreCaught) {
    const auto work = [&](Channel& channel) {
        channel.note_call("array", is_last ? 100 : 101);
        channel.barrier();
    };
    EXPECT_THAT(reports(work), testing::ElementsAre(HasSubstr("disagree in 'array'")));
}

TEST_F(Failures, UnwindingTellsTheOthers) {
    const auto work = [&] {
        Channel channel;
        if (is_last)
            throw Error("its own");
        channel.barrier();
    };
    EXPECT_THAT(work, ThrowsMessage<Error>(HasSubstr(is_last ? "its own" : "an exception ended")));
}

TEST_F(Failures, AFailedTransferFailsAtBothEndsAndSparesTheChannel) {
    const test::OpenCl opencl;
    for (const std::size_t size : {10, 3'000'000}) {
        for (const Rank culprit : {0, 1}) {
            std::vector<std::byte> bytes(size);
            Endpoint end{.host = bytes.data(), .strips = {{0, size}}};
            if (rank == culprit) {
                end.after = {opencl.user_event()};
                clSetUserEventStatus(end.after[0].get(), CL_OUT_OF_RESOURCES);
            }
            if (rank < 2) {
                const Request request =
                    rank == 0 ? witness.send(1, 0, end, {.confirmed = true}) : witness.receive(0, 0, end);
                EXPECT_THAT([&] { witness.wait({&request, 1}); }, ThrowsMessage<Error>(HasSubstr("OUT_OF_RESOURCES")));
                EXPECT_EQ(status_of(request), CL_OUT_OF_RESOURCES);
            }
        }
    }
    EXPECT_EQ(witness.allgather("still here").back(), "still here");
}

TEST_F(Failures, DifferentSizesAreAnError) {
    const auto work = [&](Channel& channel) {
        std::vector<std::byte> bytes(rank == 0 ? 3'000'000 : 8);
        if (rank < 2)
            channel.wait(std::array{rank == 0 ? channel.send(1, 0, bytes) : channel.receive(0, 0, bytes)});
    };
    EXPECT_THAT(reports(work), testing::ElementsAre(HasSubstr("sends 3000000 bytes where rank 1 expects 8")));
}

TEST_F(Failures, ALongWaitLeavesTheCoreFree) {
    witness.barrier();
    const std::clock_t start = std::clock();
    if (is_last)
        std::this_thread::sleep_for(std::chrono::milliseconds(600));
    witness.barrier();
    EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC / 10);
}

} // namespace
} // namespace clfleet::transport
