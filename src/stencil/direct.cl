// One step a pass, with every tap read from memory: for rules too large or grids too thin to gain from tiles.

#define NEAR(f, dz, dy, dx) (INSIDE(f) + cell)[((long)(dz)*ny + (dy)) * nx + (dx)]
#define FAR(f, dz, dy, dx) ANYWHERE(f, z + (dz), y + (dy), x + (dx))
#define CROSSES(i, n, boundary, reach) (boundary != FIXED && !within(i, reach, n - reach))
#define STORE(f)                                                                                                       \
    if (IS_WRITTEN(f))                                                                                                 \
        RESULTS(f, 0)[cell] = next##f;
#define CENTRE(f) ANYWHERE(f, z, y, x)
#define KEEP(f) next##f = CENTRE(ORIGIN_##f);

kernel void advance(ARGUMENTS) {
    UNPACK_PASS
    const ulong item = get_global_id(0);
    const Index in_slice = item % SLICE_SIZE;
    const Index y = AXES == 3 ? in_slice / nx : 0;
    const long begin = first + (long)(item / SLICE_SIZE) * span_z;
    if (begin >= last)
        return;
    const Index end = lesser(begin + span_z, last);
    // Unrolling would take registers that are better spent on more work-items.
    PRAGMA(unroll 1) for (Index slice = begin; slice < end; ++slice) {
        const Index z = AXES == 1 ? 0 : slice;
        const Index x = AXES == 1 ? slice : in_slice - y * nx;
        const long cell = (long)slice * SLICE_SIZE + in_slice;
        EVOLVING(DECLARE_NEXT)
        if (KEPT_Z(z) | KEPT_Y(y) | KEPT_X(x)) {
            EVOLVING(KEEP)
        } else if (CROSSES(z, nz, BOUNDARY_Z, REACH_Z) | CROSSES(y, ny, BOUNDARY_Y, REACH_Y) |
                   CROSSES(x, nx, BOUNDARY_X, REACH_X)) {
            _rule(RULE_AT(PLACE_Z(z), y, PLACE_X(x), 0) TAPS(FAR));
        } else {
            _rule(RULE_AT(z, y, x, 0) TAPS(NEAR));
        }
        EVOLVING(STORE)
    }
}
