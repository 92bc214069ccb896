// Source as people write it. Each kernel that takes (in, out) sets out[i] = 2 * in[i].

typedef float real;
typedef global const real* input;
typedef struct {
    float x, y, z;
} Point;
#define KERNEL __kernel
#define INDEX get_global_id(0)
#define BOTH global const float *in, global float *out

void twice(const global float* from, global float* to) {
    *to = 2 * *from;
}

KERNEL void __attribute__((reqd_work_group_size(1, 1, 1))) decorated(input in, // a comment with ) and {
                                                                      global /* ( */ float* const restrict out) {
#pragma OPENCL FP_CONTRACT OFF
    twice(in + INDEX, out + INDEX);
}

kernel void branches(BOTH);
kernel void branches(BOTH) {
#if FACTOR == 2
    if (true) {
#else
    if (false) {
#endif
        out[INDEX] = FACTOR * in[INDEX];
    }
}

kernel void mirrored(global const float in[],
#ifdef NEVER
                     int unused,
#endif
                     global float out[]) {
    local float tile[256];
    const int last = get_local_size(0) - 1;
    tile[last - get_local_id(0)] = in[INDEX];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 2 * tile[last - get_local_id(0)];
}

kernel void mixed(global Point* points, constant float* table, Point move, float4 scale, real bias, short small,
                  ulong large, local int* spare, global int* absent) {
    const size_t i = get_global_id(0);
    spare[get_local_id(0)] = small;
    points[i].x = move.x + table[i % 3] * scale.w + bias;
    points[i].y = spare[get_local_id(0)];
    points[i].z = absent ? -1 : large + i;
}

// Without a group size, awkward extents run as several tiles.
kernel void count_visits(global int* cells) {
    const size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    cells[(z * get_global_size(1) + y) * get_global_size(0) + x] += 1 + x + y + z;
}
