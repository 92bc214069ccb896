kernel void add(global const int* a, global const int* b, global int* c) {
    const size_t i = get_global_id(0);
    c[i] = a[i] + b[i];
}

// Leaves the border unwritten.
kernel void blur(global const int* a, global int* b) {
    const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    if (x > 0 && y > 0 && x < w - 1 && y < h - 1)
        b[y * w + x] = a[y * w + x - 1] + a[y * w + x + 1] + a[(y - 1) * w + x] + a[(y + 1) * w + x];
}

kernel void roll(global const int* a, global int* b) {
    const int i = get_global_id(0), n = get_global_size(0);
    b[i] = a[(i + n - 1) % n] - a[(i + 1) % n];
}

// Writes all but one byte, which lies in the middle of an element.
kernel void all_but(global uint* a, int skipped) {
    global uchar* bytes = (global uchar*)a;
    for (int i = 4 * get_global_id(0); i < 4 * get_global_id(0) + 4; ++i)
        if (i != skipped)
            bytes[i] = i;
}

kernel void tally(global const int* keys, global const int* table, global int* counts, global int* least) {
    const int value = table[keys[get_global_id(0)] % 16];
    atomic_inc(counts + value);
    atomic_min(least, value + 3);
}

kernel void group_sums(global const int* a, global int* sums, local int* scratch) {
    scratch[get_local_id(0)] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int total = 0;
    for (int i = 0; i < get_local_size(0); ++i)
        total += scratch[i];
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = total + get_num_groups(0);
}

kernel void twice_in_fours(global int* a) {
    ((global int4*)a)[get_global_id(0)] *= 2;
}

kernel void keep_least(global const uint* values, global uint* least) {
    least[get_global_id(0)] = min(least[get_global_id(0)], values[get_global_id(0)]);
}
