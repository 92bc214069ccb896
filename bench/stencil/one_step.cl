// What one writes by hand: a launch for each step, a work-item for each cell, and the border left alone.
// RULE is the rule's text, which these macros turn into plain reads.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#if AXES == 1
#define u(x) us[i + (x)]
#elif AXES == 2
#define u(y, x) us[i + (y)*nx + (x)]
#define v(y, x) seconds[i + (y)*nx + (x)]
#define c(y, x) cs[i + (y)*nx + (x)]
#else
#define u(z, y, x) us[i + ((z)*ny + (y)) * nx + (x)]
#endif

kernel void one_step(global const CELL* restrict us, global const CELL* restrict seconds, global const CELL* restrict cs,
                     global CELL* restrict next_us, global CELL* restrict next_seconds, int nz, int ny, int nx) {
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < REACH || x >= nx - REACH || (AXES > 1 && (y < REACH || y >= ny - REACH)) ||
        (AXES > 2 && (z < REACH || z >= nz - REACH)))
        return;
    const long i = ((long)z * ny + y) * nx + x;
    const CELL u = us[i];
#if TWO_FIELDS
    const CELL v = seconds[i];
    struct {
        CELL u, v;
    } next;
    RULE
    next_us[i] = next.u;
    next_seconds[i] = next.v;
#else
    const CELL before = next_us[i], c = HAS_SIDE ? cs[i] : 0;
    next_us[i] = RULE;
#endif
}
