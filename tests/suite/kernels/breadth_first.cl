// Breadth-first search, a level for each pair of launches. Racing writes store the same value.

typedef struct {
    int first_edge;
    int edges;
} Node;

__kernel void start_search(__global char* frontier, __global int* depth, const int source, const int n) {
    int me = get_global_id(0);
    if (me < n) {
        frontier[me] = me == source;
        depth[me] = me == source ? 0 : -1;
    }
}

__kernel void expand(const __global Node* nodes, const __global int* targets, const __global char* frontier,
                     __global char* reached, const int n) {
    int me = get_global_id(0);
    if (me < n && frontier[me])
        for (int edge = nodes[me].first_edge; edge < nodes[me].first_edge + nodes[me].edges; edge++)
            reached[targets[edge]] = true;
}

__kernel void advance(__global char* frontier, __global char* reached, __global int* depth, __global int* deepest,
                      const int level, const int n) {
    int me = get_global_id(0);
    if (me >= n)
        return;
    frontier[me] = reached[me] && depth[me] < 0;
    reached[me] = false;
    if (frontier[me]) {
        depth[me] = level;
        *deepest = level;
    }
}
