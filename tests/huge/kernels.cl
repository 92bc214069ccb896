uchar noise(ulong i) {
    return (i * 0x9E3779B97F4A7C15) >> 56;
}

kernel void make_noise(global uchar* values) {
    const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    values[i] = noise(i);
}

kernel void add_next_row(global const uchar* from, global uchar* to, ulong width, ulong size) {
    const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    to[i] = from[i] + (i + width < size ? from[i + width] : 0);
}

// A work-item for each row.
kernel void last_place(global const uchar* values, ulong width, global ulong* places) {
    const size_t row = get_global_id(0);
    places[row] = (row * width + width - 1) * 256 + values[row * width + width - 1];
}

kernel void count_values(global const uchar* values, global uint* counts) {
    const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    if (i % 1024 == 0)
        atomic_inc(&counts[values[i]]);
}
