// A square filter over an image whose edges repeat. A work-group first loads its tile and the apron round it.

#if !defined(RADIUS)
#error "build with -D RADIUS=..."
#endif
#define SIDE (2 * RADIUS + 1)

__kernel void convolution(__global const float* image, __global float* result, __constant float* filter,
                          __local float* tile, int2 size) {
    const int2 group = (int2)(get_local_size(0), get_local_size(1));
    const int2 me = (int2)(get_local_id(0), get_local_id(1));
    const int2 corner = (int2)(get_group_id(0), get_group_id(1)) * group;
    const int pitch = group.x + 2 * RADIUS;

    for (int y = me.y; y < group.y + 2 * RADIUS; y += group.y) {
        __global const float* line = image + clamp(corner.y + y - RADIUS, 0, size.y - 1) * size.x;
        for (int x = me.x; x < pitch; x += group.x)
            tile[y * pitch + x] = line[clamp(corner.x + x - RADIUS, 0, size.x - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int2 pixel = corner + me;
    if (pixel.x < size.x && pixel.y < size.y) {
        float total = 0;
        for (int y = 0; y < SIDE; ++y)
            for (int x = 0; x < SIDE; ++x)
                total += filter[y * SIDE + x] * tile[(me.y + y) * pitch + me.x + x];
        result[pixel.y * size.x + pixel.x] = total;
    }
}
