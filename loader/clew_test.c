// Says whether this machine has OpenCL.
#include "clew.h"

#include <stdio.h>

int main(void) {
    if (clewInit() != CLEW_SUCCESS) {
        puts("opencl library not found.");
        return 255;
    }
    cl_uint platforms = 0;
    const cl_int status = clGetPlatformIDs(0, NULL, &platforms);
    if (status != CL_SUCCESS) {
        printf("something went wrong, errorcode %d\n", (int)status);
        return 255;
    }
    printf("num platforms: %u\n", (unsigned)platforms);
    return 0;
}
