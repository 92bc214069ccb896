#ifdef HALF
kernel void widen(global const half* from, global float* to) {
    to[get_global_id(0)] = vload_half(get_global_id(0), from);
}
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void widen(global const WHOLE* from, global double* to) {
    to[get_global_id(0)] = from[get_global_id(0)];
}
#endif
