// The assignment step of k-means. Points are a structure of arrays: all first coordinates, then all second ones.

#ifndef FLT_MAX
#define FLT_MAX 3.4e38f
#endif

__kernel void
k_means(__global float *points,     /* [dimensions][n] */
        __constant float *centres,  /* [clusters][dimensions] */
        __global int *membership,
        __global int *changes,
        int n, int clusters, int dimensions)
{
    int point = get_global_id(0);
    if (point < n) {
        int nearest = 0;
        float least = FLT_MAX;
        for (int c = 0; c < clusters; c++) {
            float distance = 0;
            for (int d = 0; d < dimensions; d++) {
                float gap = points[d * n + point] - centres[c * dimensions + d];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                nearest = c;
            }
        }
        if (membership[point] != nearest)
            atomic_inc(changes);
        membership[point] = nearest;
    }
}
