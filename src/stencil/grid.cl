// What all forms of the kernel share: the arguments, the boundaries, and where a slice lies in memory.
// The generator defines the upper-case names that are not defined here.

#define FIXED 0
#define PERIODIC 1
#define MIRROR 2
#define ZERO 3

typedef _index Index;

#if AXES == 1
#define BOUNDARY_CUT BOUNDARY_X
#define REACH_CUT REACH_X
#define SLICES nx
#define SLICE_SIZE 1
#else
#define BOUNDARY_CUT BOUNDARY_Z
#define REACH_CUT REACH_Z
#define SLICES nz
#define SLICE_SIZE (ny * nx)
#endif

#define PRAGMA(text) _Pragma(#text)
#define EACH(i, count) PRAGMA(unroll) for (int i = 0; i < (count); ++i)

// A pass takes `steps` steps, the first numbered `first_step`, and writes the slices [first, last). It may read as far
// beyond them as those steps reach. Work-groups make tiles_x by tiles_y tiles of span_x by span_y by span_z results.
// The numbers come as one argument, since a driver's time for a launch grows with the count of them.
typedef struct {
    long nz, ny, nx, first, last, span_z, span_y, span_x, tiles_y, tiles_x, steps, first_step;
    // Where in each buffer the grid's first cell would lie.
    struct {
        long in, before, after, out;
    } starts[FIELD_COUNT];
} Pass;
#define UNPACK_PASS                                                                                                    \
    const Index nz = pass.nz, ny = AXES == 3 ? pass.ny : 1, nx = pass.nx, first = pass.first, last = pass.last;        \
    const Index span_z = pass.span_z, span_y = pass.span_y, span_x = pass.span_x;                                      \
    const Index tiles_y = pass.tiles_y, tiles_x = pass.tiles_x;                                                        \
    const int steps = pass.steps;

// WORD cells, which memory moves as one.
#define DEFINE_WORD(f)                                                                                                 \
    typedef union {                                                                                                    \
        bits##f bits;                                                                                                  \
        stored##f cells[WORD];                                                                                         \
    } word##f;
FIELDS(DEFINE_WORD)

#define BUFFER(name, type) , global type* UNALIASED name
#define CELLS(buffer, f) (buffer##f + pass.starts[f].buffer)
#if BOUNDARY_CUT == PERIODIC
// The slices before the first and after the last are those of the other end, and may lie in other buffers.
#define INPUT(f) BUFFER(in##f, const stored##f) BUFFER(before##f, const stored##f) BUFFER(after##f, const stored##f)
#define BASE(f, i) ((i) < 0 ? CELLS(before, f) : (i) >= SLICES ? CELLS(after, f) : INSIDE(f))
#else
#define INPUT(f) BUFFER(in##f, const stored##f)
#define BASE(f, i) INSIDE(f)
#endif
#define OUTPUT(f) BUFFER(out##f, stored##f)
#define ARGUMENTS const Pass pass FIELDS(INPUT) EVOLVING(OUTPUT) DECLARE_PARAMETERS

// The part of the grid that the pass writes.
#define FIRST_X (AXES == 1 ? first : 0)
#define LAST_X (AXES == 1 ? last : nx)
#define FIRST_Z (AXES == 1 ? 0 : first)
#define LAST_Z (AXES == 1 ? 1 : last)

// Neighbouring tiles run at the same time, so each finds the other's halo in the cache.
#define GROUP ((Index)get_group_id(0))
#define TILE_X (GROUP % tiles_x)
#define TILE_Y (AXES == 3 ? GROUP / tiles_x % tiles_y : 0)
#define TILE_Z (AXES == 1 ? 0 : GROUP / (tiles_x * tiles_y))

_INLINE Index lesser(Index a, Index b) {
    return a < b ? a : b;
}
_INLINE Index greater(Index a, Index b) {
    return a > b ? a : b;
}
_INLINE bool within(Index i, Index low, Index high) {
    return (i >= low) & (i < high);
}
_INLINE Index wrap(Index i, Index n) {
    return within(i, 0, n) ? i : i < 0 ? n - 1 - (-1 - i) % n : i % n;
}
// The index in [0, n) that `i` stands for; the nearest, where it stands for none.
_INLINE Index place(Index i, Index n, int boundary) {
    if (boundary == PERIODIC)
        return wrap(i, n);
    if (boundary == MIRROR)
        return lesser(wrap(i, 2 * n), 2 * n - 1 - wrap(i, 2 * n));
    return greater(lesser(i, n - 1), 0);
}
_INLINE bool is_zero(Index i, Index n, int boundary) {
    return (boundary == ZERO) & !within(i, 0, n);
}
// Whether a step leaves the cell as it is.
_INLINE bool is_kept(Index i, Index n, int boundary, int reach) {
    return ((boundary == FIXED) & !within(i, reach, n - reach)) | is_zero(i, n, boundary);
}

#define PLACE_Z(z) place(z, nz, BOUNDARY_Z)
#define PLACE_Y(y) place(y, ny, BOUNDARY_Y)
#define PLACE_X(x) place(x, nx, BOUNDARY_X)
#define KEPT_Z(z) (AXES > 1 && is_kept(z, nz, BOUNDARY_Z, REACH_Z))
#define KEPT_Y(y) (AXES > 2 && is_kept(y, ny, BOUNDARY_Y, REACH_Y))
#define KEPT_X(x) is_kept(x, nx, BOUNDARY_X, REACH_X)
#define IS_ZERO(z, y, x) (is_zero(z, nz, BOUNDARY_Z) | is_zero(y, ny, BOUNDARY_Y) | is_zero(x, nx, BOUNDARY_X))

#define READABLE_FIRST (first - steps * REACH_CUT)
#define READABLE_LAST (last + steps * REACH_CUT)
#define READABLE(i) greater(lesser(i, READABLE_LAST - 1), READABLE_FIRST)

// A field's cells by their flat index, for slices of the grid that the pass may read.
#define INSIDE(f) CELLS(in, f)
// Any slice of a field; one that the pass may not read gives the nearest that it may.
#define SLICE(f, i) (BASE(f, READABLE(i)) + (long)place(READABLE(i), SLICES, BOUNDARY_CUT) * SLICE_SIZE)
// Any cell of a field.
#define ANYWHERE(f, z, y, x)                                                                                           \
    (IS_ZERO(z, y, x) ? 0 : AXES == 1 ? *SLICE(f, x) : SLICE(f, z)[PLACE_Y(y) * nx + PLACE_X(x)])
// Where the results of a plane go. A pass of one step writes no previous field: the old array takes its place.
#define RESULTS(f, z) (CELLS(out, f) + (AXES == 1 ? 0 : (long)(z)*SLICE_SIZE))
#define IS_WRITTEN(f) (!FOLLOWS_##f || out##f != 0)

// The arguments of _rule that come before its taps.
#define DECLARE_NEXT(f) stored##f next##f;
#define POINT_TO_NEXT(f) &next##f,
#define RULE_AT(z, y, x, step) EVOLVING(POINT_TO_NEXT) z, y, x, nz, ny, nx, pass.first_step + (step)PARAMETERS
