// Fused steps on a CPU. One work-item marches a tile along Z, UNROLL planes at a time. Each step trails the one before
// it by REACH_Z planes, so two layers, for even and odd steps, hold them all in the cache. Rows are computed blindly by
// one vector loop; the few cells at a boundary are put right afterwards.

// Padding between rows takes the reads beyond their ends, and keeps rows in different cache sets.
#define PADDING 32
#define PITCH (CELLS_X + (AXES == 3 ? VECTOR : PADDING))
#define PLANE (PITCH * CELLS_Y)
#define LAYER (PLANES * PLANE + 2 * PADDING)
#define BEHIND ((LEVELS + 1) * REACH_Z)
#define VECTOR_LOOP(width) PRAGMA(clang loop vectorize(assume_safety) vectorize_width(width) unroll(disable))

#if AXES == 2
// Planes lie in order, so the taps are at constant distances; they slide back when the layer is full.
#define SLOT(z) (int)((z)-base)
#else
#define SLOT(z) (int)((uint)((z)-base) % PLANES)
#endif
// The first cell of the tile in a plane of a step.
#define TILE(f, t, z) (layers##f[EVOLVES_##f ? (t)&1 : 0] + PADDING + (long)SLOT(z) * PLANE)

#define DECLARE_LAYERS(f)                                                                                              \
    stored##f layers##f[1 + EVOLVES_##f][LAYER] __attribute__((aligned(64)));                                          \
    for (int layer = 0; layer <= EVOLVES_##f; ++layer)                                                                 \
        for (int i = 0; i < LAYER; ++i)                                                                                \
            layers##f[layer][i] = 0;

#define COPY(to, from, count)                                                                                          \
    {                                                                                                                  \
        VECTOR_LOOP(VECTOR) for (long i = 0; i < (count); ++i)(to)[i] = (from)[i];                                     \
    }

#define SLIDE(f)                                                                                                       \
    for (int layer = 0; layer <= EVOLVES_##f; ++layer)                                                                 \
        COPY(TILE(f, layer, base), TILE(f, layer, z - BEHIND), BEHIND * PLANE)

#define GLOBAL_ROW(f, z, y) (AXES == 1 ? INSIDE(f) : SLICE(f, z) + PLACE_Y(y) * nx)
#define LOAD(f)                                                                                                        \
    {                                                                                                                  \
        stored##f* to = TILE(f, 0, plane) + (y - y0) * PITCH;                                                          \
        global const stored##f* from = GLOBAL_ROW(f, plane, y);                                                        \
        const Index copied = IS_ZERO(plane, y, 0) ? 0 : greater(lesser(x1, nx) - inside_x, 0);                         \
        for (Index x = x0; x < inside_x; ++x)                                                                          \
            to[x - x0] = ANYWHERE(f, plane, y, x);                                                                     \
        COPY(to + (inside_x - x0), from + inside_x, copied)                                                            \
        for (Index x = inside_x + copied; x < x1; ++x)                                                                 \
            to[x - x0] = ANYWHERE(f, plane, y, x);                                                                     \
    }
#define STORE(f)                                                                                                       \
    if (IS_WRITTEN(f)) {                                                                                               \
        global stored##f* to = RESULTS(f, plane) + y * nx + first_x;                                                   \
        const stored##f* from = TILE(f, steps, plane) + (y - y0) * PITCH + (first_x - x0);                             \
        COPY(to, from, last_x - first_x)                                                                               \
    }

// While the steps run, each fetches its share of the next turn's memory.
#ifdef __clang__
#define FETCH_LINES(row, bytes, for_writing)                                                                           \
    for (int at = fetch_first * 64; at < (bytes); at += fetch_stride * 64)                                             \
        __builtin_prefetch((global const char*)(row) + at, for_writing, 2);
#else
#define FETCH_LINES(row, bytes, for_writing)
#endif
#define FETCH_INPUT(f)                                                                                                 \
    FETCH_LINES(GLOBAL_ROW(f, z + UNROLL + k, y) + inside_x, (x1 - inside_x) * (int)sizeof(stored##f), 0)
#define FETCH_OUTPUT(f)                                                                                                \
    if (IS_WRITTEN(f))                                                                                                 \
        FETCH_LINES(RESULTS(f, z - steps * REACH_Z + k) + y * nx + first_x,                                            \
                    (last_x - first_x) * (int)sizeof(stored##f), 1)

#define POINT_TO_ROWS(f)                                                                                               \
    const stored##f* from##f[UNROLL + 2 * REACH_Z];                                                                    \
    EACH(k, UNROLL + 2 * REACH_Z) from##f[k] = ROW_OF(f, t - 1, k - REACH_Z);
#define POINT_TO_RESULTS(f)                                                                                            \
    stored##f* to##f[UNROLL];                                                                                          \
    EACH(k, UNROLL) to##f[k] = ROW_OF(f, t, k);
#if AXES == 2
#define ROW_OF(f, t, k) (TILE(f, t, level_z) + (k)*PLANE)
#else
#define ROW_OF(f, t, k) (TILE(f, t, level_z + (k)) + (y - y0) * PITCH)
#endif
// Without `nothing`, the compiler would carry taps from one cell to the next, which costs vectors three shuffles each.
#define TAP(f, dz, dy, dx) from##f[k + REACH_Z + (dz)][i + (dy)*PITCH + (dx) + ((dx)&1 ? nothing : 0)]
#define DECLARE_RESULTS(f) stored##f results##f[UNROLL];
#define KEEP_RESULT(f) results##f[k] = next##f;
#define WRITE_RESULT(f) to##f[k][i] = results##f[k];

// The n-th of the 2 * reach indices that a boundary decides: the frozen ones, or those just outside.
_INLINE Index band(int n, Index extent, int boundary, int reach) {
    const int inset = boundary == FIXED ? reach : 0;
    return n < reach ? n - reach + inset : extent + n - reach - inset;
}
#define EACH_IN_BAND(at, axis, extent, low, high)                                                                      \
    if (BOUNDARY_##axis != PERIODIC && (low < REACH_##axis || high > extent - REACH_##axis))                           \
        for (Index n = 0, at; n < 2 * REACH_##axis; ++n)                                                               \
            if (at = band(n, extent, BOUNDARY_##axis, REACH_##axis),                                                   \
                within(at, low, high) && (BOUNDARY_##axis != MIRROR || within(PLACE_##axis(at), low, high)))
#define MEND_COLUMN(f)                                                                                                 \
    if (BOUNDARY_X == MIRROR)                                                                                          \
        to##f[k][x - x0] = to##f[k][PLACE_X(x) - x0];                                                                  \
    else if (!FOLLOWS_##f)                                                                                             \
        to##f[k][x - x0] = from##f[k + REACH_Z][x - x0];
#define MEND_ROW(f)                                                                                                    \
    if (BOUNDARY_Y != FIXED || !FOLLOWS_##f)                                                                           \
        COPY(TILE(f, t, level_z + k) + (y - y0) * PITCH,                                                               \
             BOUNDARY_Y == MIRROR ? TILE(f, t, level_z + k) + (PLACE_Y(y) - y0) * PITCH                                \
                                  : TILE(f, t - 1, level_z + k) + (y - y0) * PITCH,                                    \
             width)
#define KEEP_PLANE(f)                                                                                                  \
    if (!FOLLOWS_##f)                                                                                                  \
        COPY(TILE(f, t, plane), TILE(f, t - 1, plane), PLANE)
#define MIRROR_PLANE(f) COPY(TILE(f, t - 1, plane), TILE(f, t - 1, PLACE_Z(plane)), PLANE)

// The indices that are needed `later` steps before the end, as far as `beyond` outside a grid that does not wrap.
#define LOW(axis, i, later, beyond)                                                                                    \
    (BOUNDARY_##axis == PERIODIC ? i - (later)*REACH_##axis : greater(i - (later)*REACH_##axis, -(beyond)))
#define HIGH(axis, i, later, limit)                                                                                    \
    (BOUNDARY_##axis == PERIODIC ? i + (later)*REACH_##axis : lesser(i + (later)*REACH_##axis, limit))

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void advance(ARGUMENTS) {
    UNPACK_PASS
    const Index first_x = FIRST_X + TILE_X * span_x, last_x = lesser(first_x + span_x, LAST_X);
    const Index first_y = TILE_Y * span_y, last_y = AXES == 3 ? lesser(first_y + span_y, ny) : 1;
    const Index first_z = FIRST_Z + TILE_Z * span_z, last_z = lesser(first_z + span_z, LAST_Z);
    if (first_x >= last_x || first_y >= last_y)
        return;
    const Index x0 = LOW(X, first_x, steps, REACH_X), x1 = HIGH(X, last_x, steps, nx + REACH_X);
    const Index y0 = LOW(Y, first_y, steps, REACH_Y), y1 = HIGH(Y, last_y, steps, ny + REACH_Y);
    const Index z0 = LOW(Z, first_z, steps, REACH_Z), z1 = HIGH(Z, last_z, steps, nz + REACH_Z);
    const Index inside_x = lesser(greater(x0, 0), x1);
    const long width = (uint)(x1 - x0 + VECTOR - 1) / VECTOR * VECTOR;
    const volatile int opaque = 0;
    const long nothing = opaque;

    FIELDS(DECLARE_LAYERS)
    Index columns[CELLS_X];
    for (int i = 0; i < width; ++i)
        columns[i] = PLACE_X(x0 + i);

    Index base = z0 - BEHIND;
    for (Index z = z0; z < last_z + steps * REACH_Z; z += UNROLL) {
        if (AXES == 2 && z + UNROLL - base > PLANES) {
            FIELDS(SLIDE)
            base = z - BEHIND;
        }
        for (Index plane = z; plane < lesser(z + UNROLL, z1); ++plane)
            for (Index y = y0; y < y1; ++y) {
                FIELDS(LOAD)
            }

        for (int t = 1; t <= steps; ++t) {
            const Index level_z = z - t * REACH_Z;
            if (level_z + UNROLL <= LOW(Z, first_z, steps - t, REACH_Z) ||
                level_z >= HIGH(Z, last_z, steps - t, nz + REACH_Z))
                continue;
            // A plane's mirror image is made only now, since the original may have come later than it.
            if (BOUNDARY_Z == MIRROR)
                EACH_IN_BAND(plane, Z, nz, level_z - REACH_Z, level_z + UNROLL + REACH_Z) {
                    EVOLVING(MIRROR_PLANE)
                }
            for (Index y = LOW(Y, first_y, steps - t, 0); y < HIGH(Y, last_y, steps - t, ny); ++y) {
                const int fetch_first = t - 1, fetch_stride = steps;
                if (AHEAD > 0)
                    for (int k = 0; k < UNROLL; ++k) {
                        FIELDS(FETCH_INPUT)
                        EVOLVING(FETCH_OUTPUT)
                    }
                FIELDS(POINT_TO_ROWS)
                EVOLVING(POINT_TO_RESULTS)
                Index planes[UNROLL];
                EACH(k, UNROLL) planes[k] = PLACE_Z(level_z + k);
                const Index row = PLACE_Y(y);
                VECTOR_LOOP(VECTOR) for (long i = 0; i < width; ++i) {
                    EVOLVING(DECLARE_RESULTS)
                    EACH(k, UNROLL) {
                        EVOLVING(DECLARE_NEXT)
                        _rule(RULE_AT(planes[k], row, columns[i], t - 1) TAPS(TAP));
                        EVOLVING(KEEP_RESULT)
                    }
                    EACH(k, UNROLL) {
                        EVOLVING(WRITE_RESULT)
                    }
                }
                EACH_IN_BAND(x, X, nx, x0, x1) EACH(k, UNROLL) {
                    EVOLVING(MEND_COLUMN)
                }
            }
            EACH_IN_BAND(y, Y, ny, y0, y1) for (int k = 0; k < UNROLL; ++k) {
                EVOLVING(MEND_ROW)
            }
            if (BOUNDARY_Z != MIRROR)
                EACH_IN_BAND(plane, Z, nz, level_z, level_z + UNROLL) {
                    EVOLVING(KEEP_PLANE)
                }
        }

        const Index done = z - steps * REACH_Z;
        for (Index plane = greater(done, first_z); plane < lesser(done + UNROLL, last_z); ++plane)
            for (Index y = first_y; y < last_y; ++y) {
                EVOLVING(STORE)
            }
    }
}
