// A 7-point Jacobi sweep that takes the grid's size from its range, and never writes the faces.

kernel void skip_border(global const float* u, global float* next) {
    const size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    const size_t nx = get_global_size(0), ny = get_global_size(1), nz = get_global_size(2);
    if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1)
        return;
    const size_t i = (z * ny + y) * nx + x;
    next[i] = (u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx] + u[i - nx * ny] + u[i + nx * ny]) * (1.0f / 6);
}
