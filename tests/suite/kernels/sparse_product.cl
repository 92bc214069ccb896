// y = A x for a matrix in compressed sparse rows, a work-item for each row.

kernel void sparse_product(global const int row_start[], global const int column[], global const float value[],
                           global const float x[], global float y[], int rows) {
    const int row = get_global_id(0);
    if (row >= rows)
        return;
    float total = 0;
    for (int k = row_start[row]; k < row_start[row + 1]; k++)
        total += value[k] * x[column[k]];
    y[row] = total;
}
