// NVIDIA's clEnqueueCopyBufferRect refuses some rectangles that are valid.
kernel void copy_rectangle(global const uint2* from, ulong from_at, ulong from_pitch, global uint2* to, ulong to_at,
                           ulong to_pitch, ulong width) {
    const size_t column = get_global_id(0), row = get_global_id(1);
    if (column < width)
        to[to_at + row * to_pitch + column] = from[from_at + row * from_pitch + column];
}
