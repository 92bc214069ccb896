#include "slots.h"

#include "library.h"

#include <string.h>

static const char* const names[entry_count] = {
#define ENTRY(name) "cl" #name,
#include "names.def"
};

_Atomic(clfleet_function) clfleet_slots[entry_count];

clfleet_function clfleet_fill_slot(enum Entry entry) {
    const clfleet_function found = clfleet_find_function(names[entry]);
    clfleet_function present = NULL;
    return atomic_compare_exchange_strong(&clfleet_slots[entry], &present, found) ? found : present;
}

clfleet_function clfleet_replace_entry(const char* name, clfleet_function function) {
    for (enum Entry entry = 0; entry < entry_count; ++entry)
        if (strcmp(names[entry], name) == 0 && clfleet_fill_slot(entry))
            return atomic_exchange(&clfleet_slots[entry], function);
    return NULL;
}
