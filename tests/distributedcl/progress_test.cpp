// Calls that do not block, transfers that fail, and Finalize.

#include "distributedcl/fixture.hpp"

#include <clfleet/fleet.hpp>

#include <ctime>

namespace clfleet::test {
namespace {

using namespace std::chrono_literals;

/// One transfer goes at once, and the other in chunks after a handshake.
constexpr std::array sizes{4, 500'000};

TEST_F(Distributed, AWaitingTransferHoldsUpItsOwnQueueAndNothingElse) {
    for (const int size : sizes) {
        data_barrier<int> b = barrier_with(counting(2 * size, rank), size);
        const device::Memory first = opencl().buffer(Ints(size)), second = opencl().buffer(Ints(size));
        const device::Queue other = opencl().make_queue();
        const distCL_event release = user_event();
        distCL_event send, recv, behind;
        EXPECT_OK(dcl.EnqueueWriteBuffer(queue, first.get(), CL_FALSE, 0, size, &b, 0, rank == 0, &release, &send,
                                         nullptr, 0));
        data_barrier<int> echo = barrier_with(Ints(size));
        EXPECT_OK(dcl.EnqueueReadBuffer(queue, first.get(), CL_FALSE, 0, size, &echo, 0, nullptr, nullptr, &behind,
                                        rank, {rank}));

        EXPECT_OK(dcl.EnqueueWriteBuffer(other.get(), second.get(), CL_TRUE, 0, size, &b, size, 0, nullptr, nullptr,
                                         &recv, 0));
        EXPECT_GT(state_of(behind), CL_COMPLETE);
        meet();

        EXPECT_OK(dcl.SetUserEventStatus(release, CL_COMPLETE));
        EXPECT_OK(clFinish(queue));
        EXPECT_TRUE(contents(echo) == counting(size, 0));
        EXPECT_TRUE(opencl().read<int>(second) == counting(size, size));
        EXPECT_OK(dcl.WaitForEvents(1, &send));
    }
}

TEST_F(Distributed, TransfersWorkOnAnOutOfOrderQueue) {
    const int size = sizes.back();
    const device::Queue unordered = opencl().make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    data_barrier<int> b = barrier_with(counting(size, rank));
    data_barrier<int> echo = barrier_with(Ints(size));
    const device::Memory m = opencl().buffer(Ints(size));
    distCL_event written;
    EXPECT_OK(
        dcl.EnqueueWriteBuffer(unordered.get(), m.get(), CL_FALSE, 0, size, &b, 0, nullptr, nullptr, &written, 0));
    EXPECT_OK(
        dcl.EnqueueReadBuffer(unordered.get(), m.get(), CL_TRUE, 0, size, &echo, 1, &written, nullptr, nullptr, last));
    EXPECT_OK(dcl.Finish(unordered.get()));
    EXPECT_TRUE(contents(echo) == counting(size, 0));
}

TEST_F(AcrossRanks, TransfersAdvanceWhileTheProgramSleepsOrUsesMpiAndAFleet) {
    const int size = sizes.back();
    data_barrier<int> b = barrier_with(Ints(size));
    const device::Memory m = opencl().buffer(counting(size, rank));
    const Fleet fleet;
    distCL_event send, recv;
    EXPECT_OK(dcl.EnqueueReadBuffer(queue, m.get(), CL_FALSE, 0, size, &b, 0, nullptr, &send, &recv, last));
    int sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(fleet.allgather("here").size(), sum);
    while (state_of(recv) > CL_COMPLETE || (rank == last && state_of(send) > CL_COMPLETE))
        std::this_thread::sleep_for(1ms);
    EXPECT_TRUE(contents(b) == counting(size, last));
}

TEST_F(AcrossRanks, ASourceWithoutASendEventMayChangeItsDataOnReturn) {
    const int size = sizes.back();
    data_barrier<int> b = barrier_with(counting(size, rank));
    const device::Memory m = opencl().buffer(Ints(size));
    EXPECT_OK(dcl.EnqueueWriteBuffer(queue, m.get(), CL_FALSE, 0, size, &b, 0, nullptr, nullptr, nullptr, 0));
    if (rank == 0)
        std::fill_n(b.data, size, -1);
    EXPECT_TRUE(opencl().read<int>(m) == counting(size, 0));
}

TEST_F(AcrossRanks, FinalizeAndABarriersDestructorWaitForPendingTransfers) {
    const int size = sizes.back();
    const device::Memory m = opencl().buffer(Ints(2 * size));
    data_barrier<int> kept = barrier_with(counting(size, size + rank));
    distCL_event first, second;
    {
        data_barrier<int> dropped = barrier_with(counting(size, rank));
        EXPECT_OK(dcl.EnqueueWriteBuffer(queue, m.get(), CL_FALSE, 0, size, &dropped, 0, nullptr, &first, nullptr, 0));
    }
    EXPECT_OK(dcl.EnqueueWriteBuffer(queue, m.get(), CL_FALSE, size, size, &kept, 0, nullptr, &second, nullptr, 0));
    dcl.Finalize();
    EXPECT_TRUE(opencl().read<int>(m) == counting(2 * size, 0));
}

TEST_F(Distributed, FinalizeWaitsForAReadThatStaysOnItsRank) {
    data_barrier<int> b = barrier_with({0});
    const device::Memory m = opencl().buffer(Ints{7});
    const distCL_event release = user_event();
    EXPECT_OK(dcl.EnqueueReadBuffer(queue, m.get(), CL_FALSE, 0, 1, &b, 1, &release, nullptr, nullptr, rank, {rank}));
    const std::jthread later([&] {
        std::this_thread::sleep_for(30ms);
        clSetUserEventStatus(*release.events[0], CL_COMPLETE);
    });
    dcl.Finalize();
    EXPECT_EQ(b.data[0], 7);
}

TEST_F(AcrossRanks, AFailureOnTheSourceReachesTheTargetsEventAndWhatWaitsForIt) {
    for (const int size : sizes) {
        data_barrier<int> b = barrier_with(Ints(size));
        const device::Memory too_small = opencl().buffer(Ints(size - 1));
        distCL_event send, recv;
        EXPECT_EQ(dcl.EnqueueReadBuffer(queue, too_small.get(), CL_FALSE, 0, size, &b, 0, nullptr, &send, &recv, 0),
                  rank == 0 ? CL_INVALID_VALUE : CL_SUCCESS);
        if (rank == 0)
            continue;
        EXPECT_EQ(dcl.WaitForEvents(1, &recv), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        EXPECT_LT(state_of(recv), 0);
        EXPECT_EQ(dcl.EnqueueMarkerWithWaitList(queue, 1, &recv, nullptr),
                  CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
}

TEST_F(AcrossRanks, AFailureWithoutAnEventGoesToFinishAndSparesTheQueue) {
    const device::Memory m = opencl().buffer(counting(2, 10 * rank));
    const auto copy = [&](cl_mem from) {
        return dcl.EnqueueCopyBuffer(queue, from, m.get(), 0, 4, 4, 0, nullptr, nullptr, nullptr, 0, {1});
    };
    EXPECT_EQ(copy(nullptr), rank == 0 ? CL_INVALID_MEM_OBJECT : CL_SUCCESS);
    EXPECT_EQ(dcl.Finish(queue), rank == 1 ? CL_INVALID_MEM_OBJECT : CL_SUCCESS);
    EXPECT_OK(copy(m.get()));
    EXPECT_OK(dcl.Finish(queue));
    EXPECT_THAT(opencl().read<int>(m), ElementsAre(10 * rank, rank == 1 ? 0 : 10 * rank + 1));
}

TEST_F(AcrossRanks, TransfersWithARankThatHasFinalizedFail) {
    data_barrier<int> b = barrier_with(Ints(sizes.back()));
    const device::Memory m = opencl().buffer(Ints(sizes.back()));
    if (rank != 1)
        return;
    for (const int size : sizes) {
        EXPECT_LT(dcl.EnqueueReadBuffer(queue, m.get(), CL_TRUE, 0, size, &b, 0, nullptr, nullptr, nullptr, 0, {1}), 0);
        EXPECT_LT(dcl.EnqueueReadBuffer(queue, m.get(), CL_TRUE, 0, size, &b, 0, nullptr, nullptr, nullptr, 1, {0}), 0);
    }
    int value = 0;
    EXPECT_THROW(dcl.BroadcastValue(1, &value, 0), std::runtime_error);
}

TEST_F(AcrossRanks, AnInnerObjectsFinalizeFailsWhatWasNeverPostedAndSparesTheOuterOne) {
    distCL::distributedCL inner(nullptr, nullptr);
    const device::Memory m = opencl().buffer(Ints(1));
    data_barrier<int> b = barrier_with({rank});
    distCL_event recv;
    if (rank == 1) {
        EXPECT_OK(inner.EnqueueReadBuffer(queue, m.get(), CL_FALSE, 0, 1, &b, 0, nullptr, nullptr, &recv, 0, {1}));
    }
    inner.Finalize();
    inner.Finalize();
    EXPECT_TRUE(rank != 1 || state_of(recv) < 0);
    meet();
    EXPECT_EQ(inner.world_rank, rank);
}

TEST_F(AcrossRanks, AnIdleWaitUsesUnderATwentiethOfACore) {
    data_barrier<int> b = barrier_with({1});
    const device::Memory m = opencl().buffer(Ints(1));
    // While a queue waits for a user event, NVIDIA's driver by itself takes a tenth of a core.
    const cl_bool blocking =
        device::query<cl_device_type>(clGetDeviceInfo, opencl().id, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU;
    const auto write = [&] {
        EXPECT_OK(dcl.EnqueueWriteBuffer(queue, m.get(), blocking, 0, 1, &b, 0, nullptr, nullptr, nullptr, 0, {1}));
        EXPECT_OK(dcl.Finish(queue));
    };
    if (ranks > 2)
        GTEST_SKIP() << "once is enough";
    write();
    const std::clock_t start = std::clock();
    if (rank == 0)
        std::this_thread::sleep_for(1500ms);
    write();
    EXPECT_LT(std::clock() - start, 1.5 * CLOCKS_PER_SEC / 20);
}

} // namespace
} // namespace clfleet::test
