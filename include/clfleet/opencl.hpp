// The Khronos C API, with the calls that an OpenCL 1.2 device needs left undeprecated.
#pragma once
#define CLFLEET_OPENCL_INCLUDED // so clew.h may follow
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#include <CL/cl.h>
