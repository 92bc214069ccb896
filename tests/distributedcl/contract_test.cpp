// The rules of reads, writes, barriers and events.

#include "distributedcl/fixture.hpp"

#include <array>

namespace clfleet::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_F(Distributed, AWriteThenAReadChangeOnlyTheirRanges) {
    if (ranks < 3)
        GTEST_SKIP() << "needs three ranks";
    data_barrier<int> b = dcl.CreateBarrier<int>(8, 2, context, {0, 1, 2});
    if (rank == 0)
        std::iota(b.data, b.data + 8, 10);
    const device::Memory m = opencl().buffer(Ints(6));
    EXPECT_OK(dcl.EnqueueWriteBuffer(queue, m.get(), CL_TRUE, 1, 4, &b, 4, 0, nullptr, nullptr, nullptr, 0, {1}));
    EXPECT_OK(dcl.EnqueueReadBuffer(queue, m.get(), CL_TRUE, 3, 2, &b, 0, 0, nullptr, nullptr, nullptr, 1, {2}));

    const std::vector<Ints> copies{
        counting(8, 10), {16, 17, 0, 0, 14, 15, 16, 17}, {16, 17, 0, 0, 0, 0, 0, 0}, Ints(8)};
    EXPECT_EQ(contents(b), copies[std::min(rank, 3)]);
    EXPECT_EQ(opencl().read<int>(m), rank == 1 ? Ints({0, 14, 15, 16, 17, 0}) : Ints(6));
}

TEST_F(Distributed, EventsAreFilledOnlyWhereTheyApply) {
    data_barrier<int> b = barrier_with(Ints(4));
    const device::Memory m = opencl().buffer(Ints(4));
    const distCL_event old = user_event();
    const auto is_old = [&](const distCL_event& event) { return event.size == 1 && event.events[0] == old.events[0]; };
    for (const cl_bool blocking : {CL_FALSE, CL_TRUE}) {
        for (const bool writes : {false, true}) {
            distCL_event send = old, recv = old;
            EXPECT_OK(
                writes
                    ? dcl.EnqueueWriteBuffer(queue, m.get(), blocking, 0, 4, &b, 0, nullptr, &send, &recv, 0, {last})
                    : dcl.EnqueueReadBuffer(queue, m.get(), blocking, 0, 4, &b, 0, nullptr, &send, &recv, 0, {last}));
            EXPECT_EQ(is_old(send), rank != 0);
            EXPECT_EQ(send.size, ranks == 1 ? 0 : 1);
            EXPECT_EQ(is_old(recv), rank != last && (writes || rank != 0));
            for (const distCL_event& event : {send, recv}) {
                if (is_old(event) || event.size == 0)
                    continue;
                EXPECT_TRUE(!blocking || state_of(event) == CL_COMPLETE);
                EXPECT_OK(dcl.WaitForEvents(1, &event));
            }
        }
    }
    EXPECT_OK(dcl.SetUserEventStatus(old, CL_COMPLETE));
}

TEST_F(Distributed, EmptyEventsCountAsComplete) {
    const distCL_event empty[2];
    EXPECT_OK(dcl.WaitForEvents(2, empty));
    EXPECT_OK(dcl.WaitForEvents(0, nullptr));
    EXPECT_OK(dcl.EnqueueWaitForEvents(queue, 2, empty));
}

TEST_F(Distributed, BadRanksAndRangesThrowOnEveryRank) {
    data_barrier<int> b = dcl.CreateBarrier<int>(8, 2, context, {0});
    const auto write = [&](std::size_t at, std::size_t count, int source, int target) {
        return [=, this, &b] {
            dcl.EnqueueWriteBuffer(queue, nullptr, CL_TRUE, 0, count, &b, at, 0, nullptr, nullptr, nullptr, source,
                                   {target});
        };
    };
    const auto throws = [](const char* text) { return ThrowsMessage<std::runtime_error>(HasSubstr(text)); };
    EXPECT_THAT(write(0, 2, -1, 0), throws("no rank -1"));
    EXPECT_THAT(write(0, 2, 0, ranks), throws("no rank"));
    EXPECT_THAT(write(1, 2, 0, 0), throws("granularity"));
    EXPECT_THAT(write(0, 3, 0, 0), throws("granularity"));
    EXPECT_THAT(write(8, 2, 0, 0), throws("past the end"));
    EXPECT_THAT(write(2, SIZE_MAX - 1, 0, 0), throws("past the end"));
    if (ranks > 1) {
        EXPECT_THAT(write(0, 2, 1, 0), throws("rank 1 is not a member"));
        EXPECT_THAT(write(0, 2, 0, 1), throws("rank 1 is not a member"));
    }
    EXPECT_THAT([&] { dcl.CreateBarrier<int>(7, 2, context); }, throws("multiple"));
    EXPECT_THAT([&] { dcl.CreateBarrier<int>(8, 0, context); }, throws("at least 1"));
    EXPECT_THAT([&] { dcl.CreateBarrier<int>(-8, 2, context); }, throws("-8"));
    EXPECT_THAT([&] { dcl.CreateBarrier<int>(8, 2, context, {ranks}); }, throws("no rank"));
    int value = 0;
    EXPECT_THAT([&] { dcl.BroadcastValue(1, &value, ranks); }, throws("no rank"));
    EXPECT_THAT([&] { dcl.BroadcastValue(rank == 0 ? -1 : 1, &value, 0); }, throws("count of -1"));
    EXPECT_THAT([] { distCL::distributedCL().Finish(nullptr); }, throws("Call Init"));
}

TEST_F(Distributed, BroadcastValueUsesTheSourcesCountAndAnyPlainType) {
    struct Pair {
        char letter;
        double number;
    };
    Pair pairs[] = {{'a', 1.0 * rank}, {'b', 2.0 * rank}, {'c', 3.0 * rank}};
    dcl.BroadcastValue(rank == last ? 2 : 0, pairs, last);
    EXPECT_THAT(Ints({int(pairs[0].number), int(pairs[1].number), int(pairs[2].number)}),
                ElementsAre(last, 2 * last, 3 * rank));
}

TEST_F(Distributed, BarriersAreSafeToCopyMoveAndOutliveFinalize) {
    std::vector<data_barrier<int>> barriers(2);
    barriers[0] = barrier_with({1, 2, 3, 4}, 2);
    data_barrier<int> copy = barriers[0];
    barriers.resize(100);
    barriers[1] = std::move(barriers[0]); // NOLINT(performance-move-const-arg): a move shares, too
    barriers.clear();
    // Eight gibibytes that cost nothing until touched.
    const data_barrier<double> vast = dcl.CreateBarrier<double>(1 << 30, 1, context, {0});
    dcl.Finalize();
    EXPECT_THAT(contents(copy), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(Ints({copy.chunk_size, copy.number_chunks, copy.machine_id}), ElementsAre(2, 2, rank));
    EXPECT_EQ(copy.shared_machine_list, counting(ranks, 0));
    EXPECT_EQ(vast.data[123'456'789], 0);
}

TEST_F(AcrossRanks, BarriersMatchByMemberSetWhoeverElseCreatesOne) {
    if (rank == 0)
        dcl.CreateBarrier<int>(1, 1, context, {0});
    data_barrier<int> all = dcl.CreateBarrier<int>(1, 1, context, {});
    data_barrier<int> pair;
    if (rank < 2)
        pair = dcl.CreateBarrier<int>(1, 1, context, {rank, 1 - rank});
    const device::Memory m = opencl().buffer(Ints{7, 8});
    EXPECT_OK(dcl.EnqueueReadBuffer(queue, m.get(), CL_TRUE, 0, 1, &pair, 0, nullptr, nullptr, nullptr, 0));
    EXPECT_OK(dcl.EnqueueReadBuffer(queue, m.get(), CL_TRUE, 1, 1, &all, 0, nullptr, nullptr, nullptr, 0));
    EXPECT_EQ(contents(pair), rank < 2 ? Ints{7} : Ints{});
    EXPECT_EQ(contents(all), Ints{8});
}

TEST_F(Distributed, TheSenderOfChunksDecidesWhichArrive) {
    data_barrier<int> b({0, last}, 8, 2, 5, rank, context);
    data_barrier<int> other({0, last}, 8, 2, 6, rank, context);
    std::array<distCL_event, 4> done;
    for (std::size_t i = 0; i < done.size(); ++i)
        EXPECT_OK(dcl.CreateUserEvent(&done[i], context, {i < 2 ? last : 0}));
    const distCL_event after = user_event();
    if (rank == last) {
        b.receive_data(done[0].events[0], 0);
        b.receive_data(done[1].events[0], 0);
    }
    if (rank == 0) {
        b.send_data(after.events[0], done[2].events[0], last, {3, 0});
        b.send_data(done[3].events[0], last, 1, 1);
        EXPECT_OK(dcl.WaitForEvents(1, &done[3]));
        b.data[0] = 1;
        b.data[4] = 2;
        b.data[7] = 3;
        EXPECT_THROW(b.send_data(done[3].events[0], last, 3, 2), std::runtime_error);
    }
    EXPECT_OK(dcl.SetUserEventStatus(after, CL_COMPLETE));
    EXPECT_OK(dcl.WaitForEvents(2, &done[0], {last}));
    EXPECT_OK(dcl.WaitForEvents(2, &done[2], {0}));
    if (rank == last) {
        EXPECT_THAT(contents(b), ElementsAre(1, 0, 0, 0, ranks == 1 ? 2 : 0, 0, 0, 3));
    }
    EXPECT_EQ(contents(other), Ints(8));
}

TEST_F(Distributed, SynchronizeSpreadsEachMembersChanges) {
    data_barrier<int> b = dcl.CreateBarrier<int>(2 * 70, 2, context);
    Ints expected(b.data_size);
    for (const int round : {1, 2}) {
        for (int r = 0; r < ranks; ++r)
            expected[2 * (60 + (r + round) % ranks)] = 10 * round + r;
        b.data[2 * (60 + (rank + round) % ranks)] = 10 * round + rank;
        b.data[1] = 100 * round + rank;
        expected[1] = 100 * round;
        EXPECT_OK(dcl.SynchronizeBarrier(&b));
        EXPECT_EQ(contents(b), expected);
    }
}

TEST_F(Distributed, SynchronizeFindsRunsOfChangesInALargeBarrier) {
    constexpr int size = 600'003;
    for (const int granularity : {1, 3}) {
        data_barrier<int> b = dcl.CreateBarrier<int>(size, granularity, context);
        Ints expected(size);
        // Runs of 1 to 200 elements, at every place in a word of the set of chunks.
        for (int run = 0, first = 0; first < size; first += 3 * 1001, ++run)
            for (int i = first; i < first + 1 + run % 200; ++i)
                b.data[i] = (expected[i] = i + 1) * (run % ranks == rank ? 1 : 0);
        b.data[size - 1] = (expected.back() = 7) * (rank == last ? 1 : 0);
        EXPECT_OK(dcl.SynchronizeBarrier(&b));
        EXPECT_TRUE(contents(b) == expected);
    }
}

TEST_F(Distributed, ABarrierCanOwnItsBuffer) {
    data_barrier<int> b = barrier_with(counting(4, 10 * rank));
    cl_mem buffer = nullptr, again = nullptr;
    EXPECT_OK(dcl.GetBarrierBuffer(&buffer, &b));
    EXPECT_OK(dcl.GetBarrierBuffer(&again, &b));
    EXPECT_OK(dcl.EnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, &b, 0, nullptr, nullptr, nullptr, last));
    EXPECT_EQ(opencl().read<int>(device::Memory::share(again)), counting(4, 10 * last));
}

TEST_F(Distributed, KernelsFillTheirEventAndWaitForTransfers) {
    const char* source = "kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }";
    cl_program program = nullptr;
    cl_kernel kernel = nullptr;
    EXPECT_OK(dcl.CreateProgramWithSource(&program, context, 1, &source, nullptr, {last}));
    EXPECT_OK(dcl.BuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr, {last}));
    EXPECT_OK(dcl.CreateKernel(&kernel, program, "twice", {last}));
    EXPECT_EQ(kernel != nullptr, rank == last);

    data_barrier<int> b = barrier_with(counting(4, rank));
    const device::Memory m = opencl().buffer(Ints(4));
    const device::Queue second = opencl().make_queue();
    cl_mem handle = m.get();
    const std::size_t size = 4;
    distCL_event event;
    EXPECT_OK(dcl.SetKernelArg(kernel, 0, sizeof handle, &handle, {last}));
    EXPECT_OK(dcl.EnqueueWriteBuffer(queue, handle, CL_FALSE, 0, 4, &b, 0, nullptr, nullptr, &event, 0, {last}));
    EXPECT_OK(dcl.EnqueueNDRangeKernel(second.get(), kernel, 1, nullptr, &size, nullptr, 1, &event, &event, {last}));
    EXPECT_OK(dcl.EnqueueReadBuffer(queue, handle, CL_TRUE, 0, 4, &b, 1, &event, nullptr, nullptr, last));
    EXPECT_THAT(contents(b), ElementsAre(0, 2, 4, 6));
    EXPECT_OK(dcl.ReleaseKernel(kernel, {last}));
    EXPECT_OK(dcl.ReleaseProgram(program, {last}));
}

} // namespace
} // namespace clfleet::test
