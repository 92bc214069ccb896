// The build defines LANE, IDENTITY and COMBINE, and for reduce_blocks also INPUT and WIDTH.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define SUM(a, b) ((a) + (b))
#define MINIMUM(a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))

#ifndef WIDTH

kernel void combine(global LANE* into, long into_first, global const LANE* other, long other_first) {
    const LANE a = into[into_first + get_global_id(0)], b = other[other_first + get_global_id(0)];
    into[into_first + get_global_id(0)] = COMBINE(a, b);
}

#else

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define VECTOR JOIN(LANE, WIDTH)

inline VECTOR combined(VECTOR a, VECTOR b) {
    return COMBINE(a, b);
}

inline VECTOR load(global const INPUT* numbers, long vector) {
    return JOIN(convert_, VECTOR)(((global const JOIN(INPUT, WIDTH)*)numbers)[vector]);
}

// A vector that lies partly outside [first, last).
inline VECTOR load_ragged(global const INPUT* numbers, long vector, long first, long last) {
    LANE lanes[WIDTH];
    for (int lane = 0; lane < WIDTH; ++lane) {
        const long i = vector * WIDTH + lane;
        lanes[lane] = first <= i && i < last ? (LANE)numbers[i] : (LANE)(IDENTITY);
    }
    return JOIN(vload, WIDTH)(0, lanes);
}

// Each work-group, whose size is a power of two, reduces a block of numbers[first, last) to one vector.
kernel void reduce_blocks(global const INPUT* numbers, long first, long last, global VECTOR* results,
                          local VECTOR* tree) {
    const long item = get_local_id(0), items = get_local_size(0);
    const long begin = (first + WIDTH - 1) / WIDTH, end = last / WIDTH;
    const long block = (max(end - begin, 0L) / (get_num_groups(0) * items) + 1) * items;
    const long stop = min(begin + (long)(get_group_id(0) + 1) * block, end);

    // Four chains keep four loads in flight.
    VECTOR a = (VECTOR)((LANE)(IDENTITY)), b = a, c = a, d = a;
    long i = begin + get_group_id(0) * block + item;
    for (; i + 3 * items < stop; i += 4 * items) {
        a = combined(a, load(numbers, i));
        b = combined(b, load(numbers, i + items));
        c = combined(c, load(numbers, i + 2 * items));
        d = combined(d, load(numbers, i + 3 * items));
    }
    for (; i < stop; i += items)
        a = combined(a, load(numbers, i));
    if (get_global_id(0) == 0) {
        b = combined(b, load_ragged(numbers, begin - 1, first, last));
        if (end >= begin)
            c = combined(c, load_ragged(numbers, end, first, last));
    }

    tree[item] = combined(combined(a, b), combined(c, d));
    for (long half_size = items / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < half_size)
            tree[item] = combined(tree[item], tree[item + half_size]);
    }
    if (item == 0)
        results[get_group_id(0)] = tree[0];
}

#endif
