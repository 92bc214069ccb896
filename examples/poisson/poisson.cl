// Above the middle, a bin stands for a negative frequency.
float frequency(int bin, int n) {
    return 2 * bin <= n ? bin : bin - n;
}

// Minus the Laplacian multiplies each wave by its squared wave number. The grid is a cube and the sum symmetric, so it
// does not matter that the first two axes have been exchanged.
kernel void invert_laplacian(global float2* spectrum, int n) {
    const size_t i = get_global_id(2), j = get_global_id(1), k = get_global_id(0);
    const float3 wave = (float3)(frequency(i, n), frequency(j, n), k);
    const float squared = dot(wave, wave);
    spectrum[(i * n + j) * get_global_size(0) + k] *= squared == 0 ? 0 : 1 / squared;
}
