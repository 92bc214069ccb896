// Finds and applies what a kernel has changed in an array of UNITs. changes.cpp defines the constants.

/// Of GROUP consecutive units.
typedef struct {
    long first;
    uint changed;
    uint piece;
    UNIT values[GROUP];
} Change;

uint changed_units(global const UNIT* before, global const UNIT* after, int count) {
    uint changed = 0;
    for (int i = 0; i < count; ++i)
        changed |= (uint)(before[i] != after[i]) << i;
    return changed;
}

// A work-item compares one block of the window, which has `size` units from `slab[offset]` and from the array's unit
// `first`; `before` starts at block `first_copied`. Without `changes` it counts the block's into `starts`. Otherwise
// `starts` says where they belong in a list of which `changes` is the part from record `skipped` on.
kernel void find_changes(global const UNIT* before, long first_copied, global const UNIT* slab, long offset, long size,
                         long first, global long* starts, long first_block, long last_block, global Change* changes,
                         long skipped, uint piece) {
    const long block = first_block + get_global_id(0);
    if (block >= last_block || (changes && starts[block] == starts[block + 1]))
        return;
    global const UNIT* after = slab + offset;
    long found = changes ? starts[block] - skipped : 0;
    for (long at = block * BLOCK; at < min(size, (block + 1) * BLOCK); at += GROUP) {
        const int count = min(size - at, (long)GROUP);
        global const UNIT* old = before + (at - first_copied * BLOCK);
        const uint changed =
            count == GROUP ? changed_units(old, after + at, GROUP) : changed_units(old, after + at, count);
        if (changed && changes) {
            global Change* change = &changes[found];
            change->first = first + at;
            change->changed = changed;
            change->piece = piece;
            for (int i = 0; i < count; ++i)
                change->values[i] = after[at + i];
        }
        found += changed != 0;
    }
    if (!changes)
        starts[block] = found;
}

// Sets the array's units from `low` to `high`, in a slab that starts at `origin`. Given `undone`, it only reports
// whether any differs.
kernel void apply_changes(global const Change* changes, long count, global UNIT* slab, long origin, long low, long high,
                          global int* undone) {
    if (get_global_id(0) >= count * GROUP)
        return;
    global const Change* change = &changes[get_global_id(0) / GROUP];
    const int lane = get_global_id(0) % GROUP;
    const long unit = change->first + lane;
    if (!(change->changed >> lane & 1) || unit < low || unit >= high)
        return;
    if (!undone)
        slab[unit - origin] = change->values[lane];
    else if (slab[unit - origin] != change->values[lane])
        *undone = 1;
}
