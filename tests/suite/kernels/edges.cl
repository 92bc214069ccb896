// Sobel edges, launched over the image's inside with a global offset. Helpers ask for the work-item's position.

static int here(void) {
    const int width = get_global_size(0) + 2 * get_global_offset(0);
    return get_global_id(1) * width + get_global_id(0);
}

static int neighbour(global const uchar* image, int dx, int dy) {
    return image[here() + dy * (int)(get_global_size(0) + 2) + dx];
}

kernel void edges(global const uchar* image, global uchar* strength) {
    int2 gradient = 0;
    for (int k = -1; k <= 1; ++k)
        gradient += (k == 0 ? 2 : 1) * (int2)(neighbour(image, 1, k) - neighbour(image, -1, k),
                                              neighbour(image, k, 1) - neighbour(image, k, -1));
    strength[here()] = convert_uchar_sat((abs(gradient.x) + abs(gradient.y)) / 4);
}
