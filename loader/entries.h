// Where the cl* functions lead. For clfleet's own layers; not installed.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*clfleet_function)(void);

/// Makes later calls of the function `name` ("clFinish") reach `function`, and returns what they reached so far.
/// Returns null, and changes nothing, if the OpenCL library lacks it. Any thread may call.
clfleet_function clfleet_replace_entry(const char* name, clfleet_function function);

#ifdef __cplusplus
}
#endif
