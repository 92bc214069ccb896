// Moves each pixel towards the mean of its four neighbours. The image's border is left alone.

kernel void blur(global const float* image, global float* blurred, float strength) {
    const int x = get_global_id(0), width = get_global_size(0);
    const int y = get_global_id(1), height = get_global_size(1);
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        return;
    const int i = y * width + x;
    blurred[i] = mix(image[i], 0.25f * (image[i - 1] + image[i + 1] + image[i - width] + image[i + width]), strength);
}
