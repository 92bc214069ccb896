#define CELL (get_global_id(1) * get_global_size(0) + get_global_id(0))

kernel void nothing(global float* a) {}

kernel void twice(global const float* a, global float* b) {
    b[CELL] = 2 * a[CELL];
}

kernel void add(global const float* a, global const float* b, global float* c) {
    c[CELL] = a[CELL] + b[CELL];
}

kernel void smooth(global const float* a, global float* b) {
    const int y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    if (y > 0 && y < h - 1)
        b[CELL] = 0.5f * (a[CELL - w] + a[CELL + w]);
}

kernel void smooth_round(global const float* a, global float* b) {
    const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    b[CELL] = 0.5f * (a[(y == 0 ? h - 1 : y - 1) * w + x] + a[(y == h - 1 ? 0 : y + 1) * w + x]);
}

kernel void smooth_across(global const float* a, global float* b) {
    const int x = get_global_id(0), w = get_global_size(0);
    if (x > 0 && x < w - 1)
        b[CELL] = 0.5f * (a[CELL - 1] + a[CELL + 1]);
}

kernel void flip(global const float* a, global float* b) {
    const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    b[(h - 1 - y) * w + x] = a[CELL] + 1;
}

kernel void count_rare(global const float* a, global int* bins) {
    if (a[CELL] == 7)
        atomic_inc(&bins[get_global_id(0) % 256]);
}
