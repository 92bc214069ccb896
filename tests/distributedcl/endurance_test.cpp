#include "distributedcl/fixture.hpp"
#include "support/process.hpp"
#include "support/sanitizer.hpp"

namespace clfleet::test {
namespace {

using Endurance = AcrossRanks;

TEST_F(Endurance, AHundredThousandTransfersLeaveMemoryAndThreadsFlat) {
    const device::Memory m = opencl().buffer(Ints(1));
    // The device and the events take most of the time, so most transfers go from host to host.
    const auto transfer = [&](int rounds) {
        for (int round = 0; round < rounds; ++round) {
            data_barrier<int> b = barrier_with(counting(50, round + 100 * rank));
            distCL_event send, recv;
            for (int i = 0; i < 45; ++i)
                rank == 0 ? b.send_data({}, 1, i, 1) : b.receive_data({}, 0);
            for (int i = 45; i < 50; ++i)
                dcl.EnqueueWriteBuffer(queue, m.get(), i == 49, 0, 1, &b, i, 0, nullptr, &send, &recv, 0, {1});
            ASSERT_EQ(dcl.Finish(queue), CL_SUCCESS);
            ASSERT_EQ(b.data[49], round + 49);
        }
    };
    transfer(200);
    const long kibibytes = process_status("VmRSS:");
    const long threads = process_status("Threads:");
    transfer(2000);
    if (!sanitized) {
        EXPECT_LE(process_status("VmRSS:"), kibibytes + 512);
    }
    EXPECT_LE(process_status("Threads:"), threads);
}

TEST_F(Endurance, MoreThanTwoGibibytesArriveWhole) {
    constexpr int chunk = 4099;
    constexpr int size = chunk * 65500;
    constexpr int step = 1'000'003;
    data_barrier<std::int64_t> b = dcl.CreateBarrier<std::int64_t>(size, chunk, context, {0, 1});
    for (int i = size - 1; rank == 0 && i >= 0; i -= step)
        b.data[i] = i;
    const distCL_event done = user_event();
    rank == 0 ? b.send_data(done.events[0], 1, 0, b.number_chunks) : b.receive_data(done.events[0], 0);
    EXPECT_OK(dcl.WaitForEvents(1, &done));
    for (int i = size - 1; i >= 0; i -= step)
        ASSERT_EQ(b.data[i], i);
}

} // namespace
} // namespace clfleet::test
