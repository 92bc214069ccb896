// One step a pass, with every tap read through the cache: for rules too large, or grids too small, to gain from tiles.
// A work-item updates one word in each of UNROLL slices, and the compiler merges the loads that their taps share.

// How far taps reach, in words.
#define SIDEWAYS (AXES == 1 ? 0 : (REACH_X + WORD - 1) / WORD)

// Choices come after their loads: a load in an arm would make a branch, and branches share no loads.
#define DEFINE_PICK(f)                                                                                                 \
    _INLINE stored##f pick##f(bits##f bits, int cell, bool flipped, bool zero) {                                       \
        const word##f word = {bits};                                                                                   \
        const stored##f straight = word.cells[cell], reflected = word.cells[WORD - 1 - cell];                          \
        return zero ? 0 : flipped ? reflected : straight;                                                              \
    }
FIELDS(DEFINE_PICK)

// The taps of cell `i` of the word in slice `k`. `edge` is false where no boundary but that of a row is in reach.
#define POINT_TO_SLICES(f)                                                                                             \
    global const stored##f* slices##f[2 * REACH_CUT + 1];                                                              \
    EACH(d, 2 * REACH_CUT + 1) slices##f[d] = SLICE(f, slice + k + d - REACH_CUT);
#define ROW(f, along_cut, dy)                                                                                          \
    (edge ? slices##f[REACH_CUT + (along_cut)] + rows[REACH_Y + (dy)]                                                  \
          : INSIDE(f) + start + ((long)(k + (along_cut)) * SLICE_SIZE + (long)(dy)*nx))
#define ALONG(dx) (AXES == 1 ? 0 : SIDEWAYS * WORD + i + (dx))
#define TAP(f, dz, dy, dx)                                                                                             \
    pick##f(*(global const bits##f*)(ROW(f, AXES == 1 ? dx : dz, dy) + columns[ALONG(dx) / WORD]), ALONG(dx) % WORD,   \
            flipped[ALONG(dx) / WORD], IS_ZERO(edge ? z + (dz) : 0, edge ? y + (dy) : 0, x + i + (dx)))
#define CENTRE(f) TAP(f, 0, 0, 0)

#define DECLARE_RESULT(f) word##f result##f;
#define KEEP(f) result##f.cells[i] = CENTRE(ORIGIN_##f);
#define SETTLE(f)                                                                                                      \
    const stored##f old##f = CENTRE(ORIGIN_##f);                                                                       \
    result##f.cells[i] = KEPT_X(x + i) ? old##f : next##f;
#define STORE(f)                                                                                                       \
    if (IS_WRITTEN(f))                                                                                                 \
        *(global bits##f*)(RESULTS(f, z) + (y * nx + x)) = result##f.bits;
#define UPDATE(at_edge)                                                                                                \
    {                                                                                                                  \
        const bool edge = at_edge;                                                                                     \
        const Index z = AXES == 1 ? 0 : slice + k;                                                                     \
        Index rows[2 * REACH_Y + 1];                                                                                   \
        EACH(d, 2 * REACH_Y + 1) rows[d] = PLACE_Y(y + d - REACH_Y) * nx + (AXES > 1) * x;                             \
        FIELDS(POINT_TO_SLICES)                                                                                        \
        EVOLVING(DECLARE_RESULT)                                                                                       \
        if (edge && (KEPT_Z(z) | KEPT_Y(y))) {                                                                         \
            EACH(i, WORD) { EVOLVING(KEEP) }                                                                           \
        } else {                                                                                                       \
            EACH(i, WORD) {                                                                                            \
                EVOLVING(DECLARE_NEXT)                                                                                 \
                _rule(RULE_AT(edge ? PLACE_Z(z) : z, y, AXES == 1 && edge ? PLACE_X(x) : x + i, 0) TAPS(TAP));         \
                EVOLVING(SETTLE)                                                                                       \
            }                                                                                                          \
        }                                                                                                              \
        EVOLVING(STORE)                                                                                                \
    }

kernel void advance(ARGUMENTS) {
    UNPACK_PASS
    // A work-group takes span_y rows of span_x cells. Rows are counted through all slices, so thin grids fill it too.
    const uint item = get_local_id(0), lanes = (uint)span_x / WORD;
    const ulong row = (ulong)((uint)GROUP / (uint)tiles_x) * span_y + item / lanes;
    const Index x = FIRST_X + (Index)((uint)GROUP % (uint)tiles_x) * span_x + item % lanes * WORD;
    const Index y = row % (ulong)ny;
    const Index slice = AXES == 1 ? x : first + row / (ulong)ny * UNROLL;
    if (item / lanes >= span_y || x >= LAST_X || slice >= last)
        return;

    Index columns[2 * SIDEWAYS + 1];
    bool flipped[2 * SIDEWAYS + 1];
    EACH(w, 2 * SIDEWAYS + 1) {
        const Index word = x / WORD + w - SIDEWAYS, words = nx / WORD;
        columns[w] = AXES == 1 || w == SIDEWAYS ? 0 : place(word, words, BOUNDARY_X) * WORD - x;
        flipped[w] = BOUNDARY_X == MIRROR && wrap(word, 2 * words) >= words;
    }
    const long start = AXES == 1 ? x : (long)slice * SLICE_SIZE + (y * nx + x);
    if (within(y, REACH_Y, ny - REACH_Y) && slice >= REACH_CUT && slice + UNROLL <= lesser(last, SLICES - REACH_CUT)) {
        EACH(k, UNROLL) UPDATE(false)
    } else {
        PRAGMA(unroll 1) for (int k = 0; k < UNROLL && slice + k < last; ++k) UPDATE(true)
    }
}
