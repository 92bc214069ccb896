kernel void smooth(global const float* in, global float* out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

// Much work on small arrays.
kernel void attract(global const float* in, global float* out, int width, int height) {
    const float mine = in[get_global_id(0)];
    float pull = 0;
    for (int j = 0; j < width * height; ++j)
        pull += rsqrt(1 + (in[j] - mine) * (in[j] - mine));
    out[get_global_id(0)] = mine + 1e-6f * pull;
}
