// Put before a rewritten program: makes the work-item functions of a piece answer as in the undivided launch.
// `clfleet_range` is a hidden parameter of each kernel, or CLFLEET_BUILT_IN_RANGE where helpers need it too.
// Its components, for x, y and z: s012 is added to global ids, s345 to group ids; s678 is the global size, s9ab the
// number of groups, scde the global offset. sf is the number of dimensions.

// The user has seen the warnings of the source as written, and some drivers ignore -w.
#pragma clang diagnostic ignored "-Weverything"

#define CLFLEET_INLINE __attribute__((always_inline))

CLFLEET_INLINE size_t clfleet_pick(uint d, ulong x, ulong y, ulong z, ulong beyond) {
    return d == 0 ? x : d == 1 ? y : d == 2 ? z : beyond;
}
CLFLEET_INLINE size_t clfleet_global_id(uint d, ulong16 r) {
    return get_global_id(d) + clfleet_pick(d, r.s0, r.s1, r.s2, 0);
}
CLFLEET_INLINE size_t clfleet_group_id(uint d, ulong16 r) {
    return get_group_id(d) + clfleet_pick(d, r.s3, r.s4, r.s5, 0);
}
CLFLEET_INLINE size_t clfleet_global_size(uint d, ulong16 r) {
    return clfleet_pick(d, r.s6, r.s7, r.s8, 1);
}
CLFLEET_INLINE size_t clfleet_num_groups(uint d, ulong16 r) {
    return clfleet_pick(d, r.s9, r.sa, r.sb, 1);
}
CLFLEET_INLINE size_t clfleet_global_offset(uint d, ulong16 r) {
    return clfleet_pick(d, r.sc, r.sd, r.se, 0);
}
CLFLEET_INLINE size_t clfleet_global_linear_id(ulong16 r) {
    return ((clfleet_global_id(2, r) - r.se) * r.s7 + clfleet_global_id(1, r) - r.sd) * r.s6 +
           clfleet_global_id(0, r) - r.sc;
}

#ifdef CLFLEET_BUILT_IN_RANGE
// The piece runs at its real global offset, less `base`. A `size` of 0 is the piece's own. Unless `carried` is -1, the
// size of that dimension arrives as the offset of z, which the launch does not use; so a new size needs no new build.
CLFLEET_INLINE ulong4 clfleet_dimension(int d, int carried, ulong base, ulong size, ulong offset) {
    if (d == 2 && carried >= 0)
        return (ulong4)(-(ulong)get_global_offset(2), 0, 1, 1);
    const ulong whole = d == carried ? get_global_offset(2) : size != 0 ? size : get_global_size(d);
    return (ulong4)(base, (base + get_global_offset(d) - offset) / get_local_size(d), whole, whole / get_local_size(d));
}
CLFLEET_INLINE ulong16 clfleet_built_in_range(uint dimensions, int carried, ulong x_base, ulong x_size, ulong x_offset,
                                              ulong y_base, ulong y_size, ulong y_offset, ulong z_base, ulong z_size,
                                              ulong z_offset) {
    const ulong4 x = clfleet_dimension(0, carried, x_base, x_size, x_offset);
    const ulong4 y = clfleet_dimension(1, carried, y_base, y_size, y_offset);
    const ulong4 z = clfleet_dimension(2, carried, z_base, z_size, z_offset);
    return (ulong16)(x.s0, y.s0, z.s0, x.s1, y.s1, z.s1, x.s2, y.s2, z.s2, x.s3, y.s3, z.s3, x_offset, y_offset,
                     z_offset, (ulong)dimensions);
}
#define clfleet_range clfleet_built_in_range(CLFLEET_BUILT_IN_RANGE)
#endif

// Two steps, so that a use that the second step misses, such as (get_group_id)(0), fails to compile.
#define get_global_id clfleet_get_global_id
#define get_group_id clfleet_get_group_id
#define get_global_size clfleet_get_global_size
#define get_num_groups clfleet_get_num_groups
#define get_global_offset clfleet_get_global_offset
#define get_global_linear_id clfleet_get_global_linear_id
#define get_work_dim clfleet_get_work_dim
#define clfleet_get_global_id(d) clfleet_global_id(d, clfleet_range)
#define clfleet_get_group_id(d) clfleet_group_id(d, clfleet_range)
#define clfleet_get_global_size(d) clfleet_global_size(d, clfleet_range)
#define clfleet_get_num_groups(d) clfleet_num_groups(d, clfleet_range)
#define clfleet_get_global_offset(d) clfleet_global_offset(d, clfleet_range)
#define clfleet_get_global_linear_id() clfleet_global_linear_id(clfleet_range)
#define clfleet_get_work_dim() ((uint)clfleet_range.sf)

#ifdef CLFLEET_SILENT
#undef printf
#define printf(...) ((void)(__VA_ARGS__), 0)
#endif
