// The table of edit distances between two strings. Each launch fills one anti-diagonal of tiles, a work-group for each
// tile; the global offset says in which row the diagonal starts.

#define TILE 16
#define TABLE(row, column) table[(row) * (columns + 1) + (column)]

kernel void wavefront(global int* table, global const char* down, global const char* across, int rows, int columns,
                      int diagonal) {
    local int tile[TILE + 1][TILE + 1];
    const int me = get_local_id(0), row = get_global_id(0);
    const int top = row - me, left = (diagonal - top / TILE) * TILE;
    const int width = min(TILE, columns - left);

    if (me == 0)
        tile[0][0] = TABLE(top, left);
    if (me < width)
        tile[0][me + 1] = TABLE(top, left + me + 1);
    if (row < rows)
        tile[me + 1][0] = TABLE(row + 1, left);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int wave = 0; wave < 2 * TILE - 1; ++wave) {
        const int x = wave - me;
        if (row < rows && x >= 0 && x < width)
            tile[me + 1][x + 1] = min(tile[me][x] + (down[row] != across[left + x]),
                                      min(tile[me][x + 1], tile[me + 1][x]) + 1);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int y = 0; y < TILE; ++y)
        if (top + y < rows && me < width)
            TABLE(top + y + 1, left + me + 1) = tile[y + 1][me + 1];
}
