kernel void take_next_row(global const int* from, global int* to) {
    const int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    to[y * width + x] = from[min(y + 1, height - 1) * width + x];
}

kernel void add_up(global const int* values, global int* total) {
    atomic_add(total, values[get_global_id(0)]);
}
