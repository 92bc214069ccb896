// Evaluates every built-in at every sample. REAL is float or double, and CASES holds a case for each built-in.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

kernel void evaluate(global const REAL* samples, global REAL* results) {
    global const REAL* sample = samples + 4 * get_global_id(0);
    const REAL x = sample[0], y = sample[1], z = sample[2];
    const int n = (int)sample[3];
    // For the built-ins that have a second result.
    REAL second;
    int whole;
    REAL result = 0;
    switch (get_global_id(1)) { CASES }
    results[get_global_id(1) * get_global_size(0) + get_global_id(0)] = result;
}
