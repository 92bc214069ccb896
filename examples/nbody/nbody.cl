// One kick and drift of bodies under their mutual gravity. A position's w is the body's mass.

kernel void advance_bodies(global const float4* position, global float4* moved, global float4* velocity,
                           local float4* tile, int n, float softening, float dt) {
    const int body = get_global_id(0), me = get_local_id(0), size = get_local_size(0);
    const float4 mine = body < n ? position[body] : 0;

    float ax = 0, ay = 0, az = 0;
    for (int first = 0; first < n; first += size) {
        tile[me] = first + me < n ? position[first + me] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < size; ++k) {
            const float dx = tile[k].x - mine.x, dy = tile[k].y - mine.y, dz = tile[k].z - mine.z;
            const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening * softening);
            const float pull = tile[k].w * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (body < n) {
        const float4 kicked = velocity[body] + dt * (float4)(ax, ay, az, 0);
        velocity[body] = kicked;
        moved[body] = mine + dt * kicked;
    }
}
