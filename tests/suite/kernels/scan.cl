// An inclusive prefix sum in three launches: within blocks, over the blocks' totals, and adding those back.

uint scan_group(uint value, local uint* shared) {
    const int me = get_local_id(0);
    shared[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < get_local_size(0); distance *= 2) {
        value += me >= distance ? shared[me - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[me] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return value;
}

kernel void scan_blocks(global const uint* numbers, global uint* sums, global uint* totals, local uint* shared, int n) {
    const int i = get_global_id(0);
    const uint sum = scan_group(i < n ? numbers[i] : 0, shared);
    if (i < n)
        sums[i] = sum;
    if (get_local_id(0) == get_local_size(0) - 1)
        totals[get_group_id(0)] = sum;
}

// One work-group, in which each work-item takes a run of totals.
kernel void scan_totals(global uint* totals, local uint* shared, int blocks) {
    const int run = (blocks + get_local_size(0) - 1) / get_local_size(0);
    const int first = get_local_id(0) * run, last = min(first + run, blocks);
    uint mine = 0;
    for (int i = first; i < last; ++i)
        mine += totals[i];
    uint sum = scan_group(mine, shared) - mine;
    for (int i = first; i < last; ++i)
        totals[i] = sum += totals[i];
}

kernel void add_totals(global uint* sums, global const uint* totals, int n) {
    if (get_group_id(0) > 0 && get_global_id(0) < n)
        sums[get_global_id(0)] += totals[get_group_id(0) - 1];
}
