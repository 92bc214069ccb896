// FFTs for CPUs: a work-item transforms eight lines at once, one in each lane of its vectors, so that no step needs a
// shuffle and one build serves every length and layout. lanes.cpp defines `real`, its vectors, and the constants.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))

/// An element of eight lines.
typedef struct {
    real8 re, im;
} Lanes;

/// The input or the output. Distances are in reals, and `im` is null for real numbers.
typedef struct {
    global real *re, *im;
    long step;
    long4 strides;
} Port;

/// Where eight lines start in a port.
typedef struct {
    long at[8];
    /// Their elements lie side by side.
    bool is_row;
} Starts;

typedef real2 __attribute__((aligned(sizeof(real)))) Pair;
typedef real8 __attribute__((aligned(sizeof(real)))) Eight;
typedef real16 __attribute__((aligned(sizeof(real)))) Sixteen;

INLINE Lanes plus(Lanes a, Lanes b) {
    return (Lanes){a.re + b.re, a.im + b.im};
}
INLINE Lanes minus(Lanes a, Lanes b) {
    return (Lanes){a.re - b.re, a.im - b.im};
}
INLINE Lanes times(Lanes a, real2 w) {
    return (Lanes){a.re * w.x - a.im * w.y, a.re * w.y + a.im * w.x};
}
INLINE Lanes times_i(Lanes a) {
    return (Lanes){-a.im, a.re};
}
INLINE Lanes conjugate(Lanes a) {
    return (Lanes){a.re, -a.im};
}

#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)

INLINE real8 fetch_plane(global const real* from, const Starts* starts) {
#define FETCH(lane) from[starts->at[lane]]
    return starts->is_row ? *(global const Eight*)&FETCH(0) : (real8)(EACH_LANE(FETCH));
}

INLINE Lanes fetch(Port port, const Starts* starts, long k) {
    global const real* from = port.re + k * port.step;
    if (port.im != port.re + 1)
        return (Lanes){fetch_plane(from, starts), port.im ? fetch_plane(port.im + k * port.step, starts) : 0};
#define FETCH_PAIR(lane) *(global const Pair*)&FETCH(lane)
    const real16 pairs = starts->is_row ? *(global const Sixteen*)&FETCH(0) : (real16)(EACH_LANE(FETCH_PAIR));
    return (Lanes){pairs.even, pairs.odd};
}

INLINE void put_plane(global real* to, const Starts* starts, real8 values) {
#define PUT(lane) to[starts->at[lane]] = values.s##lane
    if (starts->is_row)
        *(global Eight*)&to[starts->at[0]] = values;
    else
        EACH_LANE(PUT);
}

INLINE void put(Port port, const Starts* starts, long k, Lanes value) {
    global real* to = port.re + k * port.step;
    if (port.im != port.re + 1) {
        put_plane(to, starts, value.re);
        if (port.im)
            put_plane(port.im + k * port.step, starts, value.im);
        return;
    }
    const real16 pairs = ((real16)(value.re, value.im)).s08192a3b4c5d6e7f;
#define PUT_PAIR(lane) *(global Pair*)&to[starts->at[lane]] = (real2)(pairs[2 * lane], pairs[2 * lane + 1])
    if (starts->is_row)
        *(global Sixteen*)&to[starts->at[0]] = pairs;
    else
        EACH_LANE(PUT_PAIR);
}

// Stages decimate in frequency, in place. Each splits every span of `radix * part` elements into `radix` parts, and
// `turn` is the distance in `roots` of the span's root of unity.

INLINE void stage_of_2(global Lanes* line, int length, int part, global const real2* roots, int turn) {
    for (global Lanes* x = line; x < line + length; x += part) {
        for (int j = 0; j < part; ++j, ++x) {
            const Lanes a = x[0], b = x[part];
            x[0] = plus(a, b);
            x[part] = times(minus(a, b), roots[j * turn]);
        }
    }
}

INLINE void stage_of_4(global Lanes* line, int length, int part, global const real2* roots, int turn) {
    for (global Lanes* x = line; x < line + length; x += 3 * part) {
        for (int j = 0; j < part; ++j, ++x) {
            const Lanes even = plus(x[0], x[2 * part]), odd = plus(x[part], x[3 * part]);
            const Lanes a = minus(x[0], x[2 * part]), b = times_i(minus(x[part], x[3 * part]));
            const Lanes y1 = minus(a, b), y2 = minus(even, odd), y3 = plus(a, b);
            x[0] = plus(even, odd);
            x[part] = part == 1 ? y1 : times(y1, roots[j * turn]);
            x[2 * part] = part == 1 ? y2 : times(y2, roots[2 * j * turn]);
            x[3 * part] = part == 1 ? y3 : times(y3, roots[3 * j * turn]);
        }
    }
}

INLINE void odd_stage(int radix, global Lanes* line, int length, int part, global const real2* roots, int turn) {
    for (global Lanes* x = line; x < line + length; x += (radix - 1) * part) {
        for (int j = 0; j < part; ++j, ++x) {
            Lanes sums[LARGEST_RADIX / 2], differences[LARGEST_RADIX / 2];
            const Lanes first = x[0];
            Lanes total = first;
            for (int q = 0; q < radix / 2; ++q) {
                sums[q] = plus(x[(q + 1) * part], x[(radix - 1 - q) * part]);
                differences[q] = minus(x[(q + 1) * part], x[(radix - 1 - q) * part]);
                total = plus(total, sums[q]);
            }
            x[0] = total;
            for (int k = 1; k <= radix / 2; ++k) {
                Lanes u = first, v = {0, 0};
                for (int q = 0, power = k; q < radix / 2; ++q, power += power + k < radix ? k : k - radix) {
                    const real2 w = roots[power * part * turn];
                    u = (Lanes){u.re + sums[q].re * w.x, u.im + sums[q].im * w.x};
                    v = (Lanes){v.re - differences[q].im * w.y, v.im + differences[q].re * w.y};
                }
                x[k * part] = times(plus(u, v), roots[k * j * turn]);
                x[(radix - k) * part] = times(minus(u, v), roots[(radix - k) * j * turn]);
            }
        }
    }
}

/// Turns the transform of a real line's pairs into twice its bins, or conjugate bins into the pairs' conjugate
/// transform. Element k, of `length + 1`, is at `places[k]`, or at k if they are null.
INLINE void untangle(global Lanes* line, int length, global const int* places, global const real2* roots) {
    for (int k = 0; 2 * k <= length; ++k) {
        global Lanes *low = &line[places ? places[k] : k], *high = &line[places ? places[length - k] : length - k];
        const Lanes sum = plus(*low, conjugate(*high));
        const Lanes turned = times_i(times(minus(*low, conjugate(*high)), roots[k]));
        *low = minus(sum, turned);
        *high = conjugate(plus(sum, turned));
    }
}

/// Leaves bin k at `places[k]`. The radices follow the `length + 1` places. The line's root is `roots[turn]`.
__attribute__((noinline)) void run_stages(global Lanes* line, int length, global const int* places,
                                          global const real2* roots, int turn) {
    global const int* radix = places + length + 1;
    for (int part = length; part > 1; turn *= *radix++) {
        part /= *radix;
        if (*radix == 4)
            stage_of_4(line, length, part, roots, turn);
        else if (*radix == 2)
            stage_of_2(line, length, part, roots, turn);
        else if (*radix == 3)
            odd_stage(3, line, length, part, roots, turn);
        else if (*radix == 5)
            odd_stage(5, line, length, part, roots, turn);
        else
            odd_stage(*radix, line, length, part, roots, turn);
    }
}

/// Bluestein's transform of any length, as a convolution of length `padded`, in twice as many elements. It leaves the
/// bins in order. `tables` holds the roots of `padded`, the spectrum of the filter, and the chirp.
INLINE void convolve(global Lanes* line, int length, int padded, global const int* places, global const real2* tables) {
    global const real2 *filter = tables + padded, *chirp = filter + padded;
    global Lanes* product = line + padded;
    for (int k = 0; k < padded; ++k)
        line[k] = k < length ? times(line[k], chirp[k]) : (Lanes){0, 0};
    run_stages(line, padded, places, tables, 1);
    for (int k = 0; k < padded; ++k)
        product[k] = conjugate(times(line[places[k]], filter[k]));
    run_stages(product, padded, places, tables, 1);
    for (int k = 0; k < length; ++k)
        line[k] = times(conjugate(product[places[k]]), chirp[k]);
}

/// Leaves bin k at `places[k]`. With `padded`, those are in order, and the convolution's places follow them.
__attribute__((noinline)) void transform(global Lanes* line, int length, int padded, int form, global const int* places,
                                         global const real2* roots, global const real2* convolution) {
    if (form & TO_REAL) {
        // As in NumPy, the bins that are their own mirror images count as real.
        line[0].im = line[length].im = 0;
        if (form & HALVED)
            untangle(line, length, 0, roots);
        else
            for (int k = 1; 2 * k < length; ++k)
                line[length - k] = conjugate(line[k]);
    }
    if (padded)
        convolve(line, length, padded, places + length + 1, convolution);
    else
        run_stages(line, length, places, roots, form & HALVED ? 2 : 1);
    if (form == HALVED) {
        line[length] = line[0];
        untangle(line, length, places, roots);
    }
}

/// For eight lines from `first` on. Those from `lines` on repeat the last.
__attribute__((noinline)) void locate(Starts* starts, const Port* port, const long4* extents, long first, long lines) {
    const long4 e = *extents, strides = port->strides;
    long x = e.x;
    long start = 0;
    starts->is_row = true;
    for (int lane = 0; lane < 8; ++lane) {
        const long line = first + lane;
        if (line < lines && ++x < e.x) {
            start += strides.x;
        } else if (line < lines) {
            const long y = line / e.x, z = y / e.y;
            x = line % e.x;
            start = x * strides.x + y % e.y * strides.y + z % e.z * strides.z + z / e.z * strides.w;
        }
        starts->at[lane] = start;
        starts->is_row &= start == starts->at[0] + lane * (port->im == port->re + 1 ? 2 : 1);
    }
}

// A work-item takes an equal share of the lines, `bundles` times eight at a time. `extents` number the lines, x first.
kernel void transform_lines(global real* from_re, long from_re_at, global real* from_im, long from_im_at,
                            long from_step, long4 from_strides, global real* to_re, long to_re_at, global real* to_im,
                            long to_im_at, long to_step, long4 to_strides, long4 extents, long lines, int bundles,
                            int length, int padded, int elements_in, int elements_out, int form,
                            global const int* places, global const real2* roots, global const real2* convolution,
                            global Lanes* scratch, real direction, real scale) {
    const Port from = {from_re + from_re_at, from_im ? from_im + from_im_at : 0, from_step, from_strides};
    const Port to = {to_re + to_re_at, to_im ? to_im + to_im_at : 0, to_step, to_strides};
    const long batches = (lines - 1) / (8 * bundles) + 1, worker = get_global_id(0), workers = get_global_size(0);
    const long4 numbering = extents;
    const int pitch = max(length, 2 * padded) + 1;
    global Lanes* own = scratch + worker * bundles * pitch;
    for (long batch = batches * worker / workers; batch < batches * (worker + 1) / workers; ++batch) {
        Starts in[MOST_BUNDLES], out[MOST_BUNDLES];
        int count = 0;
        for (long first = batch * 8 * bundles; count < bundles && first < lines; ++count, first += 8) {
            locate(&in[count], &from, &numbering, first, lines);
            locate(&out[count], &to, &numbering, first, lines);
        }
        for (int k = 0; k < elements_in; ++k) {
            for (int b = 0; b < count; ++b) {
                const Lanes value = fetch(from, &in[b], k);
                own[b * pitch + k] = (Lanes){value.re, value.im * direction};
            }
        }
        for (int b = 0; b < count; ++b)
            transform(own + b * pitch, length, padded, form, places, roots, convolution);
        for (int k = 0; k < elements_out; ++k) {
            for (int b = 0; b < count; ++b) {
                const Lanes value = own[b * pitch + places[k]];
                put(to, &out[b], k, (Lanes){value.re * scale, value.im * (scale * direction)});
            }
        }
    }
}
