// The first load and the last store of a pass. VkFFT's kernels believe that they transform a dense interleaved array
// forwards; these map its index to the true layout, and conjugate for the inverse. pass_source.cpp defines the macros.

#define INTERLEAVED 0
#define PLANAR 1
#define REAL 2

#define PARAMETERS                                                                                                     \
    global real *from_re, ulong from_re_at, global real *from_im, ulong from_im_at, global real *to_re,                \
        ulong to_re_at, global real *to_im, ulong to_im_at, global const real2 *roots, ulong first_line, ulong lines,  \
        ulong twiddle_line, real direction, real scale
#define ARGUMENTS                                                                                                      \
    from_re, from_re_at, from_im, from_im_at, to_re, to_re_at, to_im, to_im_at, roots, first_line, lines,              \
        twiddle_line, direction, scale

real2 times(real2 a, real2 b) {
    return (real2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

real2 conjugate(real2 a) {
    return (real2)(a.x, -a.y);
}

// `base` is the same for all work-items, so that it costs nothing.
real2 get(int layout, global const real* re, global const real* im, ulong base, position at) {
    if (layout == INTERLEAVED)
        return ((global const real2*)re + base)[at];
    return (real2)((re + base)[at], layout == PLANAR ? (im + base)[at] : 0);
}

void put(int layout, global real* re, global real* im, ulong base, position at, real2 value) {
    if (layout == INTERLEAVED)
        ((global real2*)re + base)[at] = value;
    else
        (re + base)[at] = value.x;
    if (layout == PLANAR)
        (im + base)[at] = value.y;
}

#define FROM FROM_LAYOUT, from_re + from_re_at, from_im + from_im_at
#define TO TO_LAYOUT, to_re + to_re_at, to_im + to_im_at

position line_of(ulong first_line, uint i) {
    return (position)first_line + i / (TILE * LENGTH) * TILE + i % TILE;
}

uint place_of(uint i) {
    return i / TILE % LENGTH;
}

real2 element(PARAMETERS, position line, position k) {
    real2 value = get(FROM, 0, FROM_START(line) + k * FROM_STEP);
    // As in NumPy, the bins that are their own mirror images count as real.
    if (TO_REAL && (k == 0 || 2 * k == REAL_LENGTH))
        value.y = 0;
    return value;
}

real2 load(PARAMETERS, uint i) {
    // Lines that only fill up the last tile repeat the last true one.
    const position line = RAGGED ? min(line_of(first_line, i), (position)(lines - 1)) : line_of(first_line, i);
    const uint k = place_of(i);
    real2 value;
    if (TO_REAL && HALVED) {
        const real2 bin = element(ARGUMENTS, line, k);
        const real2 mirror = conjugate(element(ARGUMENTS, line, LENGTH - k));
        value = bin + mirror + times(roots[k].yx, bin - mirror);
    } else if (TO_REAL) {
        value = element(ARGUMENTS, line, min(k, LENGTH - k));
        value.y = 2 * k > LENGTH ? -value.y : value.y;
    } else {
        value = FROM_DENSE ? get(FROM, first_line * LENGTH, i) : element(ARGUMENTS, line, k);
    }
    return PLAIN ? value : (real2)(value.x, value.y * direction);
}

void store(PARAMETERS, uint i, real2 value) {
    const position line = line_of(first_line, i);
    const uint k = place_of(i);
    if ((RAGGED && line >= (position)lines) || (FROM_REAL && !HALVED && 2 * k > LENGTH))
        return;
#if TWIDDLE_ORDER
    const real turn = (real)(k * (twiddle_line + line)) / (real)TWIDDLE_ORDER;
    value = times(value, (real2)(cospi(2 * turn), -sinpi(2 * turn)));
#endif
    if (!PLAIN)
        value *= (real2)(scale, scale * direction);
    if (TO_DENSE)
        put(TO, first_line * LENGTH, i, value);
    else
        put(TO, 0, TO_START(line) + (position)k * TO_STEP, value);
}
