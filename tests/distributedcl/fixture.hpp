#pragma once

#include "support/opencl.hpp"

#include <distributedCL.h>
#include <gmock/gmock.h>

#include <numeric>

namespace clfleet::test {

using Ints = std::vector<int>;
using testing::ElementsAre;

#define EXPECT_OK(call) EXPECT_EQ((call), CL_SUCCESS)

inline Ints counting(std::size_t size, int first) {
    Ints values(size);
    std::iota(values.begin(), values.end(), first);
    return values;
}

inline Ints contents(const data_barrier<int>& barrier) {
    return {barrier.data, barrier.data + barrier.data_size};
}

inline cl_int state_of(const distCL_event& group) {
    return device::query<cl_int>(clGetEventInfo, *group.events[0], CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Each test has distributedCL to itself, from Init to Finalize.
class Distributed : public testing::Test {
protected:
    static const OpenCl& opencl() {
        static const OpenCl shared;
        return shared;
    }

    data_barrier<int> barrier_with(const Ints& values, int granularity = 1) {
        data_barrier<int> barrier = dcl.CreateBarrier<int>(static_cast<int>(values.size()), granularity, context, {});
        std::ranges::copy(values, barrier.data);
        return barrier;
    }

    distCL_event user_event() {
        distCL_event event;
        EXPECT_OK(dcl.CreateUserEvent(&event, context));
        return event;
    }

    /// Waits for all ranks.
    void meet() {
        for (int source = 0, token = 0; source < ranks; ++source)
            dcl.BroadcastValue(1, &token, source);
    }

    distCL::distributedCL dcl{nullptr, nullptr};
    const int rank = dcl.world_rank;
    const int ranks = dcl.world_size;
    const int last = ranks - 1;
    cl_context context = opencl().context.get();
    cl_command_queue queue = opencl().queue.get();
};

/// For tests that need two ranks or more.
class AcrossRanks : public Distributed {
protected:
    void SetUp() override {
        if (ranks < 2)
            GTEST_SKIP() << "needs two ranks";
    }
};

} // namespace clfleet::test
