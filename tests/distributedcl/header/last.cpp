// The header last, after OpenCL 1.2's, and every form of a read with 0 and NULL for its arguments.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>

using namespace std;

#include "distributedCL.h"

// NOLINTBEGIN(modernize-use-nullptr)
int count_failed_forms() {
    distCL::distributedCL dCL(NULL, NULL);
    cl_platform_id platform = 0;
    cl_device_id device = 0;
    cl_context context = 0;
    cl_command_queue q = 0;
    cl_mem m = 0;
    int values[] = {10, 11};
    dCL.GetPlatformIDs(1, &platform, NULL, {});
    dCL.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0, {0, 1});
    dCL.CreateContext(&context, 0, 1, &device, NULL, NULL, {});
    dCL.CreateCommandQueue(&q, context, device, 0);
    dCL.CreateBuffer(&m, context, CL_MEM_COPY_HOST_PTR, sizeof values, values, {0});
    data_barrier<int> b = dCL.CreateBarrier<int>(2, 1, context, {0, 1});

    int failed = 0;
    const auto expect = [&](cl_int status, int at, bool on_rank_1) {
        const bool arrives = dCL.world_rank == 0 || on_rank_1;
        failed += status != CL_SUCCESS || b.data[at] != (arrives ? 10 : 0) || b.data[1 - at] != 0;
        b.data[at] = 0;
    };
    const size_t one = 1;
    expect(dCL.EnqueueReadBuffer(q, m, CL_TRUE, 0, 1, &b, 0, NULL, NULL, NULL, 0), 0, true);
    expect(dCL.EnqueueReadBuffer(q, m, CL_TRUE, 0, 1, &b, 0, 0, 0, 0, 0, {}), 0, true);
    expect(dCL.EnqueueReadBuffer(q, m, CL_TRUE, 0, 1, &b, 0, 0, 0, 0, 0, {0}), 0, false);
    expect(dCL.EnqueueReadBuffer(q, m, CL_TRUE, 0, 1, &b, one, NULL, NULL, NULL, 0, {1}), 0, true);
    expect(dCL.EnqueueReadBuffer(q, m, CL_TRUE, 0, 1, &b, 1, 0, 0, 0, 0, 0), 1, true);
    expect(dCL.EnqueueReadBuffer<int>(q, m, CL_TRUE, 0, 1, &b, one, 0, NULL, NULL, NULL, 0, {0}), 1, false);

    dCL.ReleaseMemObject(m, {0});
    clReleaseCommandQueue(q);
    clReleaseContext(context);
    dCL.Finalize();
    return failed;
}
// NOLINTEND(modernize-use-nullptr)
