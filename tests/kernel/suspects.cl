// Kernels for the tests of checking.

// out[i] = in[i] + the element `distance` further on, where there is one or the array wraps.
kernel void reach(global const float* in, global float* out, int n, int distance, int wraps) {
    const int i = get_global_id(0);
    const int j = wraps ? (i + distance + n) % n : i + distance;
    out[i] = in[i] + (j >= 0 && j < n ? in[j] : 0);
}

kernel void gather(global const int* where, global int* in, global int* out) {
    out[get_global_id(0)] = in[where[get_global_id(0)]];
}

kernel void spill(global int* out, int n, int distance) {
    if (get_global_id(0) + distance < n)
        out[get_global_id(0) + distance] = 1;
}

kernel void blur(global const uchar* in, global uchar* out, int radius) {
    const int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    int sum = 0;
    for (int d = -radius; d <= radius; ++d)
        sum += in[clamp(y + d, 0, height - 1) * width + x] + in[y * width + clamp(x + d, 0, width - 1)];
    out[y * width + x] = sum;
}

// Neither poison is ever equal to a label, so only true data shows the read.
kernel void same_as_next(global const int* labels, global int* out, int n) {
    const int i = get_global_id(0);
    out[i] = i + 1 < n && labels[i + 1] == labels[i];
}

// Right with `own`, though it loads its neighbour, prints, and gives results that depend on the order of atomics.
kernel void innocent(global const float* in, global float* out, global int* counter, global int* tickets, int n,
                     float zero) {
    const int i = get_global_id(0);
    out[i] = zero * in[min(i + 1, n - 1)];
    tickets[i] = atomic_inc(counter);
    if (i == n - 1)
        printf("last\n");
}

kernel void dilate(global const int* in, global int* out) {
    const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    out[y * w + x] = max(in[y * w + x], in[(y + 1) % h * w + x]);
}

kernel void coarsen(global const float* in, global float* out) {
    const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    if (y % 8 == 6 && y + 8 < h)
        out[y * w + x] = in[(y + 8) * w + x];
}

kernel void count_values(global const int* values, global int* counts) {
    atomic_inc(counts + values[get_global_id(0)]);
}

typedef struct {
    int previous, next;
} Link;

kernel void link_ring(global Link* links, int collide) {
    const int i = get_global_id(0), next = (i + 1) % get_global_size(0);
    links[collide ? 0 : i].next = next + 1;
    links[next].previous = i + 1;
}
