// y = A^T (A x). The first kernel walks the matrix by rows and the second by columns; one macro makes both.

typedef float real;

#define MATRIX_TIMES_VECTOR(name, outer, inner, element)                                                               \
    __kernel void name(__global const real* A, __global const real* x, __global real* y, int rows, int columns) {      \
        int i = get_global_id(0);                                                                                      \
        if (i < outer) {                                                                                               \
            real total = 0;                                                                                            \
            for (int k = 0; k < inner; k++)                                                                            \
                total += A[element] * x[k];                                                                            \
            y[i] = total;                                                                                              \
        }                                                                                                              \
    }

MATRIX_TIMES_VECTOR(by_rows, rows, columns, i * columns + k)
MATRIX_TIMES_VECTOR(by_columns, columns, rows, k * columns + i)
