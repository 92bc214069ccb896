// Each work-group sums twice as many numbers as it has work-items. The build options give the type T.

__kernel void tree_reduction(__global const T* numbers, __global T* sums, __local T* tree, const unsigned int n)
{
    const unsigned int me = get_local_id(0);
    const unsigned int i = get_group_id(0) * get_local_size(0) * 2 + me;

    T mine = i < n ? numbers[i] : 0;
    if (i + get_local_size(0) < n)
        mine += numbers[i + get_local_size(0)];
    tree[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (unsigned int half_size = get_local_size(0) / 2; half_size > 0; half_size >>= 1) {
        if (me < half_size)
            tree[me] += tree[me + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        sums[get_group_id(0)] = tree[0];
}
