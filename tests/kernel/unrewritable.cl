// Each kernel sets out[i] = 2 * in[i].

#define DEFINE(type)                                                                                                   \
    kernel void twice_##type(global const type* in, global type* out) {                                                \
        const size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);                                        \
        out[i] = 2 * in[i];                                                                                            \
    }
DEFINE(float)

kernel void inner(global const float* in, global float* out) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}

kernel void outer(global const float* in, global float* out) {
    inner(in, out);
}
