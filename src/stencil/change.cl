// The largest difference between two arrays of CELL, as the bits of a float, which order as the float does.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// A work-item takes `run` cells that are `stride` apart, starting `spacing` after the work-item before it.
kernel void largest_change(global const CELL* now, long now_start, global const CELL* then, long then_start, long count,
                           long spacing, long stride, long run, volatile global uint* largest) {
    const long first = get_global_id(0) * spacing;
    const long last = min(first + run * stride, count);
    DIFFERENCE mine = 0;
    for (long i = first; i < last; i += stride) {
        const CELL a = now[now_start + i], b = then[then_start + i];
#if IS_REAL
        // A run that has blown up must not pass for one at rest.
        const CELL difference = isfinite(a) && isfinite(b) ? fabs(a - b) : INFINITY;
#else
        const DIFFERENCE difference = abs_diff(a, b);
#endif
        mine = difference > mine ? difference : mine;
    }
    const uint bits = as_uint(convert_float_rtp(mine));
    if (bits > *largest)
        atomic_max(largest, bits);
}
