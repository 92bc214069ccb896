#include "library.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN(name) LoadLibraryA(name)
#define FIND(library, name) GetProcAddress(library, name)
#define CLOSE(library) FreeLibrary(library)
typedef FARPROC Symbol;
#else
#include <dlfcn.h>
#define OPEN(name) dlopen(name, RTLD_NOW | RTLD_LOCAL)
#define FIND(library, name) dlsym(library, name)
#define CLOSE(library) dlclose(library)
typedef void* Symbol;
#endif

#ifdef __LP64__
#define ANDROID_LIB "lib64"
#else
#define ANDROID_LIB "lib"
#endif

static const char* const library_names[] = {
#if defined(_WIN32)
    "OpenCL.dll",
#elif defined(__APPLE__)
    "/Library/Frameworks/OpenCL.framework/OpenCL",
    "/System/Library/Frameworks/OpenCL.framework/OpenCL",
    "libOpenCL.dylib",
#elif defined(__ANDROID__)
    "libOpenCL.so",
    "/vendor/" ANDROID_LIB "/libOpenCL.so",
    "/system/vendor/" ANDROID_LIB "/libOpenCL.so",
    "/system/" ANDROID_LIB "/libOpenCL.so",
    "/vendor/" ANDROID_LIB "/egl/libGLES_mali.so",
    "/vendor/" ANDROID_LIB "/libPVROCL.so",
#else
    // The versioned name comes first: the bare one exists only where development files are installed.
    "libOpenCL.so.1",
    "libOpenCL.so",
    "/usr/lib/libOpenCL.so.1",
    "/usr/lib/libOpenCL.so",
#endif
};

static void* open_if_usable(const char* name) {
    void* library = OPEN(name);
    if (!library || (FIND(library, "clGetPlatformIDs") && FIND(library, "clGetPlatformInfo") &&
                     FIND(library, "clGetDeviceIDs") && FIND(library, "clGetDeviceInfo")))
        return library;
    CLOSE(library);
    return NULL;
}

// Racing threads get the same handle from the system, so no lock is needed.
static void* opened_library(void) {
    static _Atomic(void*) opened;
    void* library = atomic_load(&opened);
    for (size_t i = 0; !library && i < sizeof library_names / sizeof *library_names; ++i) {
        library = open_if_usable(library_names[i]);
        if (library)
            atomic_store(&opened, library);
    }
    return library;
}

bool clfleet_has_library(void) {
    return opened_library() != NULL;
}

clfleet_function clfleet_find_function(const char* name) {
    void* library = opened_library();
    const Symbol symbol = library ? FIND(library, name) : NULL;
    clfleet_function function = NULL;
    memcpy(&function, &symbol, sizeof function);
    return function;
}
