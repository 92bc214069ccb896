// Finds out whether a kernel writes every byte of its window: it runs on two buffers that differ in every byte, and must
// leave them equal. Each work-item takes 16 of the bytes from `first` to `last`.

kernel void contrast(global ulong2* a, global ulong2* b, ulong first, ulong last, global uint* differs, ulong highest,
                     ulong lowest) {
    const ulong i = first / 16 + get_global_id(0);
    if (get_global_id(0) == 0)
        *differs = 0;
    if (i * 16 >= last)
        return;
    a[i] = (ulong2)(highest);
    b[i] = (ulong2)(lowest);
}

kernel void compare(global const uint4* a, global const uint4* b, ulong first, ulong last, global uint* differs) {
    const ulong i = first / 16 + get_global_id(0);
    bool differ = false;
    if (i * 16 >= first && i * 16 + 16 <= last)
        differ = any(a[i] != b[i]);
    else
        for (ulong at = max(i * 16, first); at < min(i * 16 + 16, last); ++at)
            differ |= ((global const uchar*)a)[at] != ((global const uchar*)b)[at];
    if (differ)
        *differs = 1;
}
