// Memory work for checks, in units of UNIT (uint or uchar). Each kernel covers `count` stretches of `length` units,
// the first at `first` and each `stride` after the one before, with a range of any size.

#define FOR_EACH(at)                                                                                                   \
    for (long stretch = get_global_id(1); stretch < count; stretch += get_global_size(1))                              \
        for (long start = first + stretch * stride, at = start + get_global_id(0); at < start + length;                \
             at += get_global_size(0))

kernel void fill(global UNIT* data, long first, long length, long stride, long count, ulong pattern) {
    FOR_EACH(at) data[at] = (UNIT)(pattern >> (at * sizeof(UNIT) % 8 * 8));
}

kernel void copy(global UNIT* restrict data, long first, long length, long stride, long count,
                 global const UNIT* restrict from, long shift) {
    FOR_EACH(at) data[at] = from[at + shift];
}

// Adds up a hash of each unit with its place, so the order of the additions does not matter.
kernel void digest(global const UNIT* data, long first, long length, long stride, long count, uint counts_as_zero,
                   global uint* digests, uint slot) {
    uint sum = 0;
    FOR_EACH(at) {
        const uint unit = data[at];
        uint hash = ((unit == counts_as_zero ? 0 : unit) ^ (uint)at * 0x9E3779B1u) * 0x85EBCA6Bu;
        hash = (hash ^ hash >> 15) * 0xC2B2AE35u;
        sum += hash ^ hash >> 16;
    }
    local uint group_sum;
    const bool leads = get_local_id(0) == 0;
    if (leads)
        group_sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&group_sum, sum);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (leads)
        atomic_add(digests + slot, group_sum);
}
