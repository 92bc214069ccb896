// A slot for each entry point: null until its first call, then the OpenCL library's function.
#pragma once

#include "entries.h"

#include <stdatomic.h>

enum Entry {
#define ENTRY(name) entry_##name,
#include "names.def"
    entry_count
};

extern _Atomic(clfleet_function) clfleet_slots[entry_count];

/// Fills the slot if it is empty, and returns its function: null if there is no library, or it lacks this one.
clfleet_function clfleet_fill_slot(enum Entry entry);
