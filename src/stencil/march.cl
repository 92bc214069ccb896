// Fused steps on a GPU. A work-group marches its tile along Z, and each work-item keeps, for its block of
// CELLS_Y x CELLS_X cells, the few planes of every step that the next step still needs (see pipeline.hpp).
// `edge` is false wherever no boundary is in reach. For NVIDIA, a turn is compiled for both of its values.

#if _PTX
// The value of the lane `distance` further on.
_INLINE uint shuffle32(uint value, int distance) {
    uint result;
    if (distance < 0)
        __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(result) : "r"(value), "r"(-distance));
    else
        __asm__ volatile("shfl.sync.down.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(value), "r"(distance));
    return result;
}
_INLINE uint2 shuffle64(uint2 value, int distance) {
    return (uint2)(shuffle32(value.x, distance), shuffle32(value.y, distance));
}
#define FETCH_INTO_CACHE(address) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(address))
// Hides a value's origin, or the compiler would keep all that follows from it in registers of their own.
_INLINE uint opaque(uint value) {
    __asm__ volatile("" : "+r"(value));
    return value;
}
// A required size would override the limit on registers.
#define GROUP_SIZE
#else
#define FETCH_INTO_CACHE(address)
#define opaque(value) (value)
// Compilers unroll these short loops unasked, and PoCL 5 miscompiles this kernel if it is asked to.
#undef EACH
#define EACH(i, count) for (int i = 0; i < (count); ++i)
#define GROUP_SIZE __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
#endif

#define WIDTH (LANES * CELLS_X)
#define HEIGHT (ITEMS / LANES * CELLS_Y)
#define WORDS (CELLS_X / WORD)
#define LAG (LEVELS * REACH_Z)
#define EACH_WORD EACH(j, CELLS_Y) EACH(w, WORDS)
#define HAS_ZEROS (BOUNDARY_X == ZERO || BOUNDARY_Y == ZERO || BOUNDARY_Z == ZERO)
#define FROZEN(axis) (BOUNDARY_##axis == FIXED ? REACH_##axis : 0)

// What the generated code asks about a level and a cell of the block.
#define LEVEL_Z(t) (z - (t)*REACH_Z)
#define CELL(t, j, i)                                                                                                  \
    RULE_AT(edge ? PLACE_Z(LEVEL_Z(t)) : LEVEL_Z(t), edge ? PLACE_Y(y + j) : y + j, edge ? PLACE_X(x + i) : x + i,     \
            t - 1)
#define BIT(j, i) (1u << ((j)*CELLS_X + (i)))
#define BEGIN_LEVEL(t)                                                                                                 \
    ASK_MEMORY(t)                                                                                                      \
    kept = edge ? opaque(kept_levels >> (t - 1) & 1 ? ~0u : kept_cells) : 0;
#define IDLE(t) (edge && t > steps)
#define KEPT(j, i) (kept & BIT(j, i))
#define FLIPPED(i, n) (edge && wrap(i, 2 * n) >= n)
#define FLIPPED_Z(t) FLIPPED(LEVEL_Z(t), nz)
#define FLIPPED_Y(j) (edge && flipped_y[j])
#define FLIPPED_X(i) (edge && flipped_x[i])
#define NEIGHBOUR(down, right) clamp(item + (down)*LANES + (right), 0, ITEMS - 1)
#define ARRIVED(f, j, i)                                                                                               \
    (zeros##f & BIT(j, i) ? 0                                                                                          \
     : FLIPPED_X(i)       ? arrived##f[j][i / WORD].cells[WORD - 1 - i % WORD]                                         \
                          : arrived##f[j][i / WORD].cells[i % WORD])

#define DECLARE_FIELD(f) bits##f loading##f[CELLS_Y][WORDS] = {0};

#if AXES == 1
#define WORD_AT_EDGE(f, ahead, j, w) (BASE(f, reading[w]) + column[w])
#else
#define WORD_AT_EDGE(f, ahead, j, w) (SLICE(f, z + (ahead)) + (row[j] + column[w]))
#endif
// From the block's first cell in plane z to one of its words in a plane further ahead.
#define DISTANCE(ahead, j, w) ((long)(ahead)*SLICE_SIZE + (long)(j)*nx + (w)*WORD)
#define WORD_AT(f, ahead, j, w) (edge ? WORD_AT_EDGE(f, ahead, j, w) : INSIDE(f) + DISTANCE(ahead, j, w) + cell)

#define IS_NEEDED(f, j, w)                                                                                             \
    (MARGIN_NEEDS_##f || ((true_cells & BIT(j, w * WORD)) && within(z + entering - DELAY_##f, chunk_first, chunk_last)))
#define LOAD(f)                                                                                                        \
    EACH_WORD if (IS_NEEDED(f, j, w)) loading##f[j][w] = *(global const bits##f*)WORD_AT(f, entering - DELAY_##f, j, w);
#define LOOK_AHEAD(f)                                                                                                  \
    EACH(j, CELLS_Y) if (IS_NEEDED(f, j, 0)) FETCH_INTO_CACHE(WORD_AT(f, entering + AHEAD - DELAY_##f, j, 0));
// A group's warps all store at the end of a turn. Loads that followed at once would queue behind those stores, and the
// traffic through local memory behind both, so a long turn asks in its middle.
#define ASKING_LEVEL (AXES == 3 && LEVELS > 2 ? 2 : 0)
#define ASK_MEMORY(t)                                                                                                  \
    if (AXES > 1 && t == ASKING_LEVEL) {                                                                               \
        FIELDS(LOAD)                                                                                                   \
        if (AHEAD > 0) {                                                                                               \
            FIELDS(LOOK_AHEAD)                                                                                         \
        }                                                                                                              \
    }
#define ARRIVE(f)                                                                                                      \
    const uint zeros##f = !edge || !HAS_ZEROS ? 0 : opaque(IS_ZERO(z - DELAY_##f, 0, 0) ? ~0u : zero_cells);           \
    word##f arrived##f[CELLS_Y][WORDS];                                                                                \
    EACH_WORD arrived##f[j][w].bits = loading##f[j][w];
#define DECLARE_RESULT(f) value##f result##f[CELLS_Y][CELLS_X];
#if STAGED
// Where rows are not aligned, a lane would store cell by cell, each time touching a sliver of every sector. So the
// lanes of a row trade cells until neighbours store neighbours.
#define DECLARE_STAGE(f) local block##f stage##f[ITEMS];
#define SYNCHRONIZE_WARP __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
#define STORED_X(i) (tile_x + (i)*LANES + item % LANES)
#define STORE(f)                                                                                                       \
    EACH(j, CELLS_Y) {                                                                                                 \
        SYNCHRONIZE_WARP                                                                                               \
        EACH(i, CELLS_X)((local value##f*)&stage##f[item])[i] = result##f[j][i];                                       \
        SYNCHRONIZE_WARP                                                                                               \
        EACH(i, CELLS_X) {                                                                                             \
            const value##f traded = ((local value##f*)&stage##f[item - item % LANES])[STORED_X(i) - tile_x];           \
            if ((due & BIT(j, i)) && IS_WRITTEN(f))                                                                    \
                (RESULTS(f, 0) + DISTANCE(-LAG, j, 0) + cell + (STORED_X(0) - x))[i * LANES] = traded;                 \
        }                                                                                                              \
    }
#else
#define DECLARE_STAGE(f)
#define STORED_X(i) (x + (i))
#define STORE(f)                                                                                                       \
    EACH_WORD {                                                                                                        \
        word##f word;                                                                                                  \
        EACH(i, WORD) word.cells[i] = result##f[j][w * WORD + i];                                                      \
        if ((due & BIT(j, w * WORD)) && IS_WRITTEN(f))                                                                 \
            *(global bits##f*)(RESULTS(f, 0) + DISTANCE(-LAG, j, w) + cell) = word.bits;                               \
    }
#endif

// Plane z enters, and plane z + 1 is loaded meanwhile.
#define TURN(at_edge)                                                                                                  \
    {                                                                                                                  \
        const bool edge = at_edge;                                                                                     \
        const Index entering = 1;                                                                                      \
        const uint due = within(z - LAG, chunk_first, chunk_last) ? written_cells : 0;                                 \
        const uint kept_levels = edge ? idle_levels | kept_planes(z, nz) : 0;                                          \
        uint kept;                                                                                                     \
        FIELDS(ARRIVE)                                                                                                 \
        ASK_MEMORY(0)                                                                                                  \
        EVOLVING(DECLARE_RESULT)                                                                                       \
        ADVANCE_LEVELS                                                                                                 \
        EVOLVING(STORE)                                                                                                \
        cell += SLICE_SIZE;                                                                                            \
        ++z;                                                                                                           \
    }

// Whether the result at a place in the tile is a true one.
#define HOLDS(i, axis, size, tiles)                                                                                    \
    within(i, TILE_##axis == 0 ? FIRST_MARGIN_##axis : MARGIN_##axis,                                                  \
           size - (TILE_##axis == tiles - 1 ? LAST_MARGIN_##axis : MARGIN_##axis))
#define IS_TRUE(y, x)                                                                                                  \
    (within(x, FIRST_X, LAST_X) & (y < ny) & HOLDS(x - tile_x, X, WIDTH, tiles_x) &                                    \
     HOLDS(y - tile_y, Y, HEIGHT, tiles_y))

// A bit for each level whose plane a boundary keeps as it is, when plane z enters.
_INLINE uint kept_planes(Index z, Index nz) {
    if (AXES == 1 || BOUNDARY_Z == PERIODIC || BOUNDARY_Z == MIRROR || REACH_Z == 0)
        return 0;
    const uint before_first = clamp(z - FROZEN(Z), (Index)0, (Index)LAG) / max(REACH_Z, 1);
    const uint after_last = clamp(z - nz + FROZEN(Z), (Index)0, (Index)LAG) / max(REACH_Z, 1);
    return ~0u << before_first | ~(~0u << after_last);
}

kernel GROUP_SIZE void advance(ARGUMENTS) {
    UNPACK_PASS
    const int item = get_local_id(0);
    const Index tile_x = FIRST_X + TILE_X * span_x - FIRST_MARGIN_X;
    const Index tile_y = TILE_Y * span_y - FIRST_MARGIN_Y;
    const Index x = tile_x + item % LANES * CELLS_X;
    const Index y = AXES == 3 ? tile_y + item / LANES * CELLS_Y : 0;
    const Index chunk_first = FIRST_Z + TILE_Z * span_z;
    const Index chunk_last = lesser(chunk_first + span_z, LAST_Z);

    Index row[CELLS_Y], column[WORDS], reading[WORDS];
    bool flipped_y[CELLS_Y], flipped_x[CELLS_X];
    EACH(j, CELLS_Y) {
        row[j] = PLACE_Y(y + j) * nx;
        flipped_y[j] = BOUNDARY_Y == MIRROR && wrap(y + j, 2 * ny) >= ny;
    }
    EACH(i, CELLS_X) flipped_x[i] = BOUNDARY_X == MIRROR && wrap(x + i, 2 * nx) >= nx;
    EACH(w, WORDS) {
        reading[w] = AXES == 1 ? greater(lesser(x + w * WORD, READABLE_LAST - WORD), READABLE_FIRST) : x + w * WORD;
        column[w] = place(reading[w] / WORD, nx / WORD, BOUNDARY_X) * WORD;
    }
    uint kept_cells = 0, zero_cells = 0, true_cells = 0, written_cells = 0;
    EACH(j, CELLS_Y) EACH(i, CELLS_X) {
        kept_cells |= KEPT_Y(y + j) | KEPT_X(x + i) ? BIT(j, i) : 0;
        zero_cells |= IS_ZERO(0, y + j, x + i) ? BIT(j, i) : 0;
        true_cells |= IS_TRUE(y + j, x + i) ? BIT(j, i) : 0;
        written_cells |= IS_TRUE(y + j, STORED_X(i)) ? BIT(j, i) : 0;
    }
    // The levels beyond a short pass's steps hand their cells on unchanged.
    const uint idle_levels = ~0u << steps;

    // Turns from inner_first to inner_last touch no boundary, and no slice that the pass may not read.
    // In 3-D all tiles take the slower turn: at one speed, neighbours stay in step and share their sides in the cache.
    const bool inner_tile = AXES < 3 && steps == LEVELS && tile_x >= FROZEN(X) && tile_x + WIDTH <= nx - FROZEN(X) &&
                            (AXES > 1 || (tile_x >= READABLE_FIRST && tile_x + WIDTH <= READABLE_LAST));
    const Index end = chunk_last + LAG;
    const Index inner_first = AXES == 1 ? 0 : greater(LAG + FROZEN(Z), READABLE_FIRST + REACH_Z);
    const Index inner_last = AXES == 1 ? 1 : lesser(end, lesser(nz, READABLE_LAST) - UNROLL - AHEAD);

    STATE
    FIELDS(DECLARE_FIELD)
    EVOLVING(DECLARE_STAGE)
    int page = 0;
    Index z = chunk_first - LAG;
    long cell = (long)z * SLICE_SIZE + (long)y * nx + x;
    {
        const bool edge = AXES > 1 || !inner_tile;
        const Index entering = 0;
        FIELDS(LOAD)
    }
    while (z < end) {
        const bool inner = inner_tile && within(z, inner_first, inner_last);
#if _PTX
        if (inner) {
            PRAGMA(unroll 1) do {
                EACH(turn, UNROLL) TURN(false)
            } while (z < inner_last);
        } else {
            EACH(turn, UNROLL) TURN(true)
        }
#else
        EACH(turn, UNROLL) TURN(!inner) // PoCL miscompiles barriers in both arms of a branch.
#endif
    }
}
