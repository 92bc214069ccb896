// What clew.h promises, against the machine's OpenCL library.
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <clew.h>

#include <CL/cl.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition)

static void expect(int holds, const char* condition) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", condition);
        _Exit(1);
    }
}

static void* initialise(void* barrier) {
    pthread_barrier_wait(barrier);
    EXPECT(clewInit() == CLEW_SUCCESS);
    EXPECT(clEnqueueNDRangeKernel != NULL);
    return NULL;
}

static void race_to_initialise(void) {
    enum { count = 16 };
    pthread_t threads[count];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count);
    for (int i = 0; i < count; ++i)
        pthread_create(&threads[i], NULL, initialise, &barrier);
    for (int i = 0; i < count; ++i)
        pthread_join(threads[i], NULL);
}

static void check_each_name_reaches_its_function(void) {
    void* library = dlopen("libOpenCL.so.1", RTLD_NOW);
    void* symbol = NULL;
#define ENTRY(name)                                                                                                    \
    symbol = dlsym(library, "cl" #name);                                                                               \
    expect(memcmp(&cl##name, &symbol, sizeof symbol) == 0, #name);
#include "../../loader/names.def"
}

static void check_error_strings(void) {
    for (cl_int status = -72; status <= 0; ++status)
        EXPECT((strncmp(clewErrorString(status), "CL_", 3) == 0) == (status > -20 || status < -29));
    EXPECT(strcmp(clewErrorString(-30), "CL_INVALID_VALUE") == 0);
    EXPECT(strcmp(clewErrorString(-68), "CL_INVALID_DEVICE_PARTITION_COUNT") == 0);
    const cl_int others[] = {INT_MIN, -9999, -1001, -25, 1, INT_MAX};
    for (size_t i = 0; i < sizeof others / sizeof *others; ++i)
        EXPECT(*clewErrorString(others[i]) != '\0');
}

static void check_library_is_still_loaded(void) {
    cl_uint platforms = 0;
    EXPECT(clGetPlatformIDs(0, NULL, &platforms) == CL_SUCCESS && platforms > 0);
}

int main(void) {
    atexit(check_library_is_still_loaded);
    const PFNCLCREATESUBBUFFER before = CLEW_GET_FUN(__clewCreateSubBuffer);
    EXPECT(before == NULL && clGetGLTextureInfo == NULL);
    check_error_strings();
    race_to_initialise();
    EXPECT(clewInit() == CLEW_SUCCESS);
    check_each_name_reaches_its_function();
    return 0;
}
