// The reference's heat step as one writes it by hand, for a world with a wall round it.

#if EXACT
#pragma OPENCL FP_CONTRACT OFF
#endif

#define VISIT(j)                                                                                                       \
    if (!(flags[j] & 2)) {                                                                                             \
        weight += outer;                                                                                               \
        sum += outer * in[j];                                                                                          \
    }

kernel void heat_step(global const float* restrict in, global const uint* restrict flags, global float* restrict out,
                      int width, int height, float inner, float outer) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    const long i = (long)y * width + x;
    if (flags[i]) {
        out[i] = in[i];
        return;
    }
    float weight = inner, sum = inner * in[i];
    VISIT(i - width) VISIT(i + width) VISIT(i - 1) VISIT(i + 1)
    out[i] = clamp(sum / weight, 0.0f, 1.0f);
}
