// Of two rows, the work-item's own gets one more than the other's last element.
kernel void answer(global char* rows, long width) {
    const long row = get_global_id(0);
    rows[(row + 1) * width - 1] = rows[(2 - row) * width - 1] + 1;
}
