// Rewritten like a user's kernel and run on the far end of a long array, to see whether the device allows that.
kernel void probe(global int* const restrict data) {
    local int mirror[4];
    mirror[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(data + get_global_id(0), 10 * mirror[3 - get_local_id(0)]);
}
