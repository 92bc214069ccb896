// Replaces the loader's library.c, to pass every call on to the real OpenCL library. Programs are built with
// FAULTY_TEXT replaced by FAULTY_REPLACEMENT, where their source has it. With FAULTY_BLIND there is no platform.
#include "library.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static clfleet_function real(const char* name) {
    void* symbol = dlsym(dlopen(REAL_OPENCL, RTLD_NOW), name);
    clfleet_function function = NULL;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

static cl_program create_spoilt(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                cl_int* status) {
    typedef cl_program (*Create)(cl_context, cl_uint, const char**, const size_t*, cl_int*);
    const Create create = (Create)real("clCreateProgramWithSource");
    const char* text = getenv("FAULTY_TEXT");
    const char* found = text && count == 1 && !lengths ? strstr(strings[0], text) : NULL;
    if (!found)
        return create(context, count, strings, lengths, status);
    const char* parts[] = {strings[0], getenv("FAULTY_REPLACEMENT"), found + strlen(text)};
    const size_t sizes[] = {found - strings[0], 0, 0};
    return create(context, 3, parts, sizes, status);
}

static cl_int list_no_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    (void)room;
    (void)platforms;
    if (count)
        *count = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

bool clfleet_has_library(void) {
    return true;
}

clfleet_function clfleet_find_function(const char* name) {
    if (getenv("FAULTY_BLIND") && strcmp(name, "clGetPlatformIDs") == 0)
        return (clfleet_function)list_no_platforms;
    return strcmp(name, "clCreateProgramWithSource") == 0 ? (clfleet_function)create_spoilt : real(name);
}
