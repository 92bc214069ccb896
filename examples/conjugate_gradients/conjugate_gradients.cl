// Conjugate gradients for a matrix in compressed sparse rows. Dot products leave one share for each work-group.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

void sum_group(double mine, local double* tree, global double* share) {
    const int me = get_local_id(0);
    tree[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int width = get_local_size(0) / 2; width > 0; width /= 2) {
        if (me < width)
            tree[me] += tree[me + width];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        share[get_group_id(0)] = tree[0];
}

// q = A p, and the shares of p . q.
kernel void multiply(global double* q, global const int* row_start, global const int* column,
                     global const double* value, global const double* p, global double* shares, local double* tree,
                     int n) {
    const int row = get_global_id(0);
    double total = 0;
    if (row < n) {
        for (int k = row_start[row]; k < row_start[row + 1]; ++k)
            total += value[k] * p[column[k]];
        q[row] = total;
        total *= p[row];
    }
    sum_group(total, tree, shares);
}

// Steps along p, and leaves the shares of r . r.
kernel void descend(global double* x, global double* r, global const double* p, global const double* q,
                    global double* shares, local double* tree, double alpha, int n) {
    const int i = get_global_id(0);
    double residual = 0;
    if (i < n) {
        x[i] += alpha * p[i];
        residual = r[i] -= alpha * q[i];
    }
    sum_group(residual * residual, tree, shares);
}

kernel void turn(global double* p, global const double* r, double beta, int n) {
    const int i = get_global_id(0);
    if (i < n)
        p[i] = r[i] + beta * p[i];
}
