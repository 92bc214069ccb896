#ifndef WEIGHT
#define WEIGHT 0
#endif

kernel void smooth(global const float* a, global float* b) {
    const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    b[y * w + x] = a[y * w + x] + WEIGHT * (a[(y + 1) % h * w + x] + a[(y + h - 1) % h * w + x]);
}

typedef struct {
    int scale, bias;
} Line;

// One launch with an argument of each kind.
kernel void survey(global const int* planes, global const float4* points, global const int* pairs, global int* changed,
                   global int* reversed, global float4* moved, global int* group_sums, global int* total,
                   global int* least, global int* most, local int* shared, Line line, float3 shift, ulong big, int n) {
    const int i = get_global_id(0);
    const int value = i < n ? planes[i] + planes[n + i] + pairs[2 * i] * pairs[2 * i + 1] : 0;
    shared[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        int sum = 0;
        for (int k = 0; k < get_local_size(0); ++k)
            sum += shared[k];
        group_sums[get_group_id(0)] = sum;
    }
    if (i >= n)
        return;
    changed[i] = changed[i] * line.scale + line.bias + (int)(big >> 60);
    reversed[n - 1 - i] = value;
    moved[i] = points[i] + (float4)(shift, 0);
    atomic_add(total, value);
    atomic_min(least, value + 1000);
    atomic_max(most, value - 1000);
}

kernel void scale(global const float* a, global float* b, uchar factor) {
    b[get_global_id(0)] = factor * a[get_global_id(0)];
}

kernel void turn(global const float2* z, global float2* turned) {
    const int i = get_global_id(0) * get_global_size(1) + get_global_id(1);
    turned[i] = (float2)(-z[i].y, z[i].x);
}
