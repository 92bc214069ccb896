// The workload of distributedCL.h: numbers pass through a barrier, every rank's device and a copy between devices.
#include "workload.hpp"

#include "device/handle.hpp"

#include <distributedCL.h>

#include <numeric>

using namespace clfleet;

namespace {

constexpr int count = 100'000;

void check(cl_int status) {
    if (status != CL_SUCCESS)
        throw Error("distributedCL returned " + std::to_string(status));
}

cl_context context_of(const Fleet& fleet, cl_device_id& id) {
    cl_context context = nullptr;
    fleet.array<char>(fleet.device_count()).on_device(Access::out, [&](const DeviceRows& rows) {
        context = rows.context;
        id = rows.device;
    });
    return context;
}

} // namespace

void run_distributedcl(const Fleet& fleet, const Midway& midway) {
    distCL::distributedCL dcl(nullptr, nullptr);
    cl_device_id id = nullptr;
    cl_context context = context_of(fleet, id);
    const int last = dcl.world_size - 1;
    device::Queue queue;
    check(dcl.CreateCommandQueue(queue.out(), context, id, 0));
    data_barrier<int> numbers = dcl.CreateBarrier<int>(count, count / 4, context, {});
    data_barrier<int> results = dcl.CreateBarrier<int>(count, count / 4, context, {});
    cl_mem first = nullptr;
    cl_mem second = nullptr;
    check(dcl.GetBarrierBuffer(&first, &numbers));
    check(dcl.GetBarrierBuffer(&second, &results));
    if (dcl.world_rank == 0)
        std::iota(numbers.data, numbers.data + count, 1);

    distCL_event sent;
    distCL_event received;
    check(dcl.EnqueueWriteBuffer(queue.get(), first, CL_FALSE, 0, count, &numbers, 0, nullptr, &sent, &received, 0));
    check(dcl.WaitForEvents(1, &sent));
    check(dcl.WaitForEvents(1, &received));
    midway();
    check(dcl.EnqueueCopyBuffer(queue.get(), first, second, 0, 0, count * sizeof(int), 0, nullptr, nullptr, nullptr,
                                last, {last / 2}));
    check(dcl.Finish(queue.get()));
    check(dcl.EnqueueReadBuffer(queue.get(), second, CL_TRUE, 0, count, &results, 0, nullptr, nullptr, nullptr,
                                last / 2));
    for (int i = 0; i < count; ++i)
        require(results.data[i] == i + 1);
    dcl.Finalize();
}
