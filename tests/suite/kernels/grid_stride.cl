// y += a x, by however many work-items there are.

kernel void grid_stride(float a, global const float* x, global float* y, uint n) {
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        y[i] += a * x[i];
}
