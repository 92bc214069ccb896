// The doctor's first kernel, and its measure of memory bandwidth. Adding 1 shows that it ran.
kernel void copy(global const uint4* from, global uint4* to) {
    to[get_global_id(0)] = from[get_global_id(0)] + 1;
}
