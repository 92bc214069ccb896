// The 5-point rule on a rank's rows, which lie between two rows of halo.
kernel void exchange_step(global const float* restrict in, global float* restrict out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    const long i = (long)(y + 1) * width + x;
    if (x > 0 && x < width - 1 && y < height)
        out[i] = 0.2f * (in[i] + in[i - width] + in[i - 1] + in[i + 1] + in[i + width]);
}
