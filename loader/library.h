// The machine's OpenCL library. It is opened on first use and stays loaded. Any thread may call.
#pragma once

#include "entries.h"

#include <stdbool.h>

bool clfleet_has_library(void);

/// Null if there is no library, or it lacks the function.
clfleet_function clfleet_find_function(const char* name);
