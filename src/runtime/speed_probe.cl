// A little arithmetic for each byte moved, like most kernels.
kernel void speed_probe(global float4* values) {
    float4 x = values[get_global_id(0)];
    x = mad(x, x, 0.25f);
    x = mad(x, x, 0.25f);
    values[get_global_id(0)] = mad(x, x, -0.25f);
}
