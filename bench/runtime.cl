kernel void average(global const float* a, global float* b) {
    const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    const int i = y * w + x;
    if (x > 0 && y > 0 && x < w - 1 && y < h - 1)
        b[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - w] + a[i + w]);
}

// The result depends on bits of the index beyond the 32nd.
kernel void add_index_bits(global int* values) {
    const size_t i = get_global_id(0);
    values[i] += 1 + (int)(i >> 28);
}
