#define CONDUCTOR 0
#define INSULATOR 2

// One step of the rows from `first_row` on. The buffers hold them with one more row above and below.
kernel void step_world(global const float* before, global float* after, global const uchar* flags, int first_row,
                       int height, float inner, float outer) {
    const int width = get_global_size(0);
    const int x = get_global_id(0);
    const int y = first_row + get_global_id(1);
    const long cell = (get_global_id(1) + 1) * width + x;

    const long neighbours[] = {cell - width, cell + width, cell - 1, cell + 1};
    const bool exists[] = {y > 0, y + 1 < height, x > 0, x + 1 < width};
    float weight = inner;
    float sum = inner * before[cell];
    for (int i = 0; i < 4; ++i) {
        if (exists[i] && flags[neighbours[i]] != INSULATOR) {
            weight += outer;
            sum += outer * before[neighbours[i]];
        }
    }
    const float mean = sum / weight;
    after[cell] = flags[cell] != CONDUCTOR ? before[cell] : mean > 0 ? min(mean, 1.0f) : 0;
}
