#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "clew.h"

#include "library.h"
#include "slots.h"

#include <string.h>

#include "clew_pointers.inc"

int clewInit(void) {
    static atomic_bool bound;
    static atomic_flag binding = ATOMIC_FLAG_INIT;
    if (atomic_load(&bound))
        return CLEW_SUCCESS;
    if (!clfleet_has_library())
        return CLEW_ERROR_OPEN_FAILED;

    clfleet_function found[entry_count];
    for (enum Entry entry = 0; entry < entry_count; ++entry)
        found[entry] = clfleet_fill_slot(entry);

    // One thread writes the pointers, which others may read as soon as their own call returns. It calls nothing
    // meanwhile, so the wait is short.
    while (atomic_flag_test_and_set(&binding)) {
    }
    if (!atomic_load(&bound)) {
#define ENTRY(name) memcpy(&__clew##name, &found[entry_##name], sizeof *found);
#include "names.def"
        atomic_store(&bound, true);
    }
    atomic_flag_clear(&binding);
    return CLEW_SUCCESS;
}
