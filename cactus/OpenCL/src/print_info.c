#include <cctk.h>
#include <cctk_Arguments.h>

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

enum { most_listed = 256, longest_text = 1024 };

static const char* kind_name(cl_device_type type) {
    if (type & CL_DEVICE_TYPE_GPU)
        return "GPU";
    if (type & CL_DEVICE_TYPE_CPU)
        return "CPU";
    return type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator" : "custom";
}

static void print_device(cl_uint index, cl_device_id device) {
    char name[longest_text] = "?";
    char vendor[longest_text] = "?";
    cl_device_type type = 0;
    cl_uint units = 0;
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(device, CL_DEVICE_VENDOR, sizeof vendor, vendor, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    CCTK_VInfo(CCTK_THORNSTRING, "  Device %u: %s (%s), by %s, %u compute units", index, name, kind_name(type), vendor,
               units);
}

static void print_platform(cl_uint index, cl_platform_id platform) {
    char name[longest_text] = "?";
    char vendor[longest_text] = "?";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL);
    CCTK_VInfo(CCTK_THORNSTRING, "Platform %u: %s, by %s", index, name, vendor);

    cl_device_id devices[most_listed];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most_listed, devices, &count) == CL_SUCCESS)
        for (cl_uint i = 0; i < count && i < most_listed; ++i)
            print_device(i, devices[i]);
}

void OpenCL_PrintInfo(CCTK_ARGUMENTS) {
    (void)cctkGH;
    cl_platform_id platforms[most_listed];
    cl_uint count = 0;
    if (clGetPlatformIDs(most_listed, platforms, &count) != CL_SUCCESS || count == 0) {
        CCTK_VInfo(CCTK_THORNSTRING, "There is no OpenCL platform; `clfleet doctor` says why.");
        return;
    }
    for (cl_uint i = 0; i < count && i < most_listed; ++i)
        print_platform(i, platforms[i]);
}
