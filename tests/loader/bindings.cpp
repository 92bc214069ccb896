// A program on the Khronos C++ bindings, built with clew.h first or through the proxy headers.
#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 300
#endif
#define CL_HPP_MINIMUM_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <cstdio>

int main() try {
    clewInit();
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> devices;
    platforms.at(0).getDevices(CL_DEVICE_TYPE_ALL, &devices);
    const cl::Context context(devices.at(0));
    const cl::CommandQueue queue(context, devices[0]);
    const cl::Buffer buffer(context, CL_MEM_READ_WRITE, sizeof(int));
    int value = 0;
    queue.enqueueFillBuffer(buffer, 42, 0, buffer.getInfo<CL_MEM_SIZE>());
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
    std::printf("%d\n", value);
} catch (const cl::Error& error) {
    std::printf("%s: %s\n", error.what(), clewErrorString(error.err()));
    return 1;
}
