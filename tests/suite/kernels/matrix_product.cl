// C = A B through square tiles in local memory. The build options give TILE.

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void matrix_product(const int rows, const int inner, const int columns,
                    __global const float* restrict A, // rows x inner
                    __global const float* restrict B, // inner x columns
                    __global float* restrict C)
{
    __local float a_tile[TILE][TILE];
    __local float b_tile[TILE][TILE];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int column = get_group_id(0) * TILE + tx;
    const int row = get_group_id(1) * TILE + ty;

    float total = 0.0f;
    for (int start = 0; start < inner; start += TILE) {
        a_tile[ty][tx] = row < rows && start + tx < inner ? A[row * inner + start + tx] : 0.0f;
        b_tile[ty][tx] = start + ty < inner && column < columns ? B[(start + ty) * columns + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < TILE; ++k)
            total += a_tile[ty][k] * b_tile[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < rows && column < columns)
        C[row * columns + column] = total;
}
