// Real cl* functions that find the OpenCL library on first use, so that programs start on machines without one.
#include "library.h"
#include "slots.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#if defined(_WIN32) && defined(clew_EXPORTS)
#define CL_API_ENTRY __declspec(dllexport)
#endif
#include <CL/opencl.h>

static cl_int why_missing(void) {
    return clfleet_has_library() ? CL_INVALID_OPERATION : CL_PLATFORM_NOT_FOUND_KHR;
}

static void* missing_object(cl_int* status) {
    if (status)
        *status = why_missing();
    return NULL;
}

// The first call is a function of its own, and reached through a pointer, so that the others only load and jump.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists.
#define DEFINE(type, give, name, parameters, arguments, otherwise)                                                     \
    typedef type(CL_API_CALL* Pointer##name) parameters;                                                               \
    static type CL_API_CALL first##name parameters {                                                                   \
        const Pointer##name real = (Pointer##name)clfleet_fill_slot(entry_##name);                                     \
        give real ? real arguments : otherwise;                                                                        \
    }                                                                                                                  \
    CL_API_ENTRY type CL_API_CALL cl##name parameters {                                                                \
        static const volatile Pointer##name first = first##name;                                                       \
        const clfleet_function real = atomic_load_explicit(&clfleet_slots[entry_##name], memory_order_acquire);        \
        give(real ? (Pointer##name)real : first) arguments;                                                            \
    }
#define AND_STATUS_PARAMETER(...) (__VA_ARGS__, cl_int * status)
#define AND_STATUS_ARGUMENT(...) (__VA_ARGS__, status)

#define CL_RETURNS_STATUS(name, parameters, arguments)                                                                 \
    DEFINE(cl_int, return, name, parameters, arguments, why_missing())
#define CL_RETURNS_OBJECT(type, name, parameters, arguments)                                                           \
    DEFINE(type, return, name, AND_STATUS_PARAMETER parameters, AND_STATUS_ARGUMENT arguments, missing_object(status))
#define CL_RETURNS_POINTER(name, parameters, arguments) DEFINE(void*, return, name, parameters, arguments, NULL)
#define CL_RETURNS_NOTHING(name, parameters, arguments) DEFINE(void, , name, parameters, arguments, (void)0)
#define CL_TAKES_NOTHING(name) CL_RETURNS_STATUS(name, (void), ())
// NOLINTEND(bugprone-macro-parentheses)

#include "gl_entry_points.def"

#include "entry_points.def"
