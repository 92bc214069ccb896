// A D2Q9 stream-and-collide step on a periodic lattice, stored as nine planes.

struct Lattice {
    int width, height;
    float relaxation;
};

constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant float weight[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

inline int wrap(int i, int n) {
    return i < 0 ? i + n : i >= n ? i - n : i;
}

inline float equilibrium(int q, float density, float2 velocity) {
    const float along = 3 * (cx[q] * velocity.x + cy[q] * velocity.y);
    return weight[q] * density * (1 + along + 0.5f * along * along - 1.5f * dot(velocity, velocity));
}

kernel void lattice_boltzmann(global const float* restrict before, global float* restrict after,
                              const struct Lattice lattice) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= lattice.width || y >= lattice.height)
        return;
    const int plane = lattice.width * lattice.height;

    float f[9], density = 0;
    float2 momentum = 0;
#pragma unroll
    for (int q = 0; q < 9; ++q) {
        f[q] = before[q * plane + wrap(y - cy[q], lattice.height) * lattice.width + wrap(x - cx[q], lattice.width)];
        density += f[q];
        momentum += f[q] * (float2)(cx[q], cy[q]);
    }
    after += y * lattice.width + x;
#pragma unroll
    for (int q = 0; q < 9; ++q)
        after[q * plane] = f[q] + lattice.relaxation * (equilibrium(q, density, momentum / density) - f[q]);
}
