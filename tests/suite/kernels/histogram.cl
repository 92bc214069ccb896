// Counts bytes: first in a work-group's own bins, which it then adds to the global ones.

#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable

#define BINS 256

__kernel void histogram(__global const uchar* data, uint n, uint per_item, volatile __global uint* bins) {
    __local uint ours[BINS];
    const uint me = get_local_id(0), size = get_local_size(0);
    for (uint bin = me; bin < BINS; bin += size)
        ours[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint first = get_group_id(0) * size * per_item;
    const uint last = min(first + size * per_item, n);
    for (uint i = first + me; i < last; i += size)
        atomic_inc(&ours[data[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = me; bin < BINS; bin += size)
        if (ours[bin] != 0)
            atomic_add(bins + bin, ours[bin]);
}
