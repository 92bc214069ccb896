// Real cl* functions that find the OpenCL library on first use, so that programs start on machines without one.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

typedef void (*Function)(void);

// The versioned name comes first: the bare one exists only where development files are installed.
static const char* const library_names[] = {"libOpenCL.so.1", "libOpenCL.so",
                                            "/System/Library/Frameworks/OpenCL.framework/OpenCL"};

// Racing threads get the same handle from dlopen, so no lock is needed. The library is never unloaded.
static void* library(void) {
    static _Atomic(void*) opened;
    void* handle = atomic_load(&opened);
    for (size_t i = 0; !handle && i < sizeof library_names / sizeof *library_names; ++i) {
        handle = dlopen(library_names[i], RTLD_NOW | RTLD_LOCAL);
        if (handle)
            atomic_store(&opened, handle);
    }
    return handle;
}

static Function look_up(_Atomic(Function)* slot, const char* name) {
    void* handle = library();
    void* symbol = handle ? dlsym(handle, name) : NULL;
    Function function = NULL;
    memcpy(&function, &symbol, sizeof function);
    atomic_store(slot, function);
    return function;
}

static inline Function resolve(_Atomic(Function)* slot, const char* name) {
    const Function function = atomic_load_explicit(slot, memory_order_acquire);
    return function ? function : look_up(slot, name);
}

static cl_int why_missing(void) {
    return library() ? CL_INVALID_OPERATION : CL_PLATFORM_NOT_FOUND_KHR;
}

static void* missing_object(cl_int* status) {
    if (status)
        *status = why_missing();
    return NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists.
#define DEFINE(type, name, parameters, body)                                                                           \
    CL_API_ENTRY type CL_API_CALL cl##name parameters {                                                                \
        typedef type(CL_API_CALL* Real) parameters;                                                                    \
        static _Atomic(Function) slot;                                                                                 \
        const Real real = (Real)resolve(&slot, "cl" #name);                                                            \
        body;                                                                                                          \
    }
#define AND_STATUS_PARAMETER(...) (__VA_ARGS__, cl_int * status)
#define AND_STATUS_ARGUMENT(...) (__VA_ARGS__, status)

#define CL_RETURNS_STATUS(name, parameters, arguments)                                                                 \
    DEFINE(cl_int, name, parameters, return real ? real arguments : why_missing())
#define CL_RETURNS_OBJECT(type, name, parameters, arguments)                                                           \
    DEFINE(type, name, AND_STATUS_PARAMETER parameters,                                                                \
           return real ? real AND_STATUS_ARGUMENT arguments : missing_object(status))
#define CL_RETURNS_POINTER(name, parameters, arguments)                                                                \
    DEFINE(void*, name, parameters, return real ? real arguments : NULL)
#define CL_RETURNS_NOTHING(name, parameters, arguments) DEFINE(void, name, parameters, if (real) real arguments)
// NOLINTEND(bugprone-macro-parentheses)

#define CL_TAKES_NOTHING(name) CL_RETURNS_STATUS(name, (void), ())

#include "../include/clfleet/entry_points.def"
