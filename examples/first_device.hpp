// What the two distributedCL examples share. C++11.
#pragma once

#include <distributedCL.h>

inline void check(cl_int status, const char* what) {
    if (status != CL_SUCCESS)
        throw std::runtime_error(std::string("cannot ") + what + ": OpenCL error " + std::to_string(status));
}

/// Each rank's first GPU, or its CPU if it has none or `use_cpu`, with a context, a queue and one kernel.
struct FirstDevice {
    cl_device_id id = nullptr;
    bool is_gpu = false;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    cl_kernel kernel = nullptr;

    FirstDevice(distCL::distributedCL& dCL, bool use_cpu, const char* source, const char* kernel_name) {
        is_gpu = !use_cpu && find(dCL, CL_DEVICE_TYPE_GPU);
        check(is_gpu || find(dCL, CL_DEVICE_TYPE_CPU) ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "find a device");
        check(dCL.CreateContext(&context, nullptr, 1, &id, nullptr, nullptr), "create a context");
        check(dCL.CreateCommandQueue(&queue, context, id, 0), "create a queue");
        cl_program program = nullptr;
        check(dCL.CreateProgramWithSource(&program, context, 1, &source, nullptr), "create a program");
        check(dCL.BuildProgram(program, 1, &id, nullptr, nullptr, nullptr), "build the kernel");
        check(dCL.CreateKernel(&kernel, program, kernel_name), "create the kernel");
        dCL.ReleaseProgram(program);
    }
    FirstDevice(const FirstDevice&) = delete;
    FirstDevice& operator=(const FirstDevice&) = delete;
    ~FirstDevice() {
        clReleaseKernel(kernel);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }

private:
    bool find(distCL::distributedCL& dCL, cl_device_type type) {
        cl_uint count = 0;
        dCL.GetPlatformIDs(0, nullptr, &count);
        std::vector<cl_platform_id> platforms(count);
        dCL.GetPlatformIDs(count, platforms.data(), nullptr);
        return std::any_of(platforms.begin(), platforms.end(), [&](cl_platform_id platform) {
            return dCL.GetDeviceIDs(platform, type, 1, &id, nullptr) == CL_SUCCESS;
        });
    }
};
