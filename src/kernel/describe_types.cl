// Put after a program, with CLFLEET_TYPES defined as calls of CLFLEET_DESCRIBE: has the compiler say what its typedefs
// and structs are. For each it writes its size, then the bytes of a lane if that is signed, unsigned and real, else 0.

#pragma clang diagnostic ignored "-Weverything"

#define CLFLEET_IS(T, U) __builtin_types_compatible_p(T, U)
#define CLFLEET_MADE_OF(T, S)                                                                                          \
    (CLFLEET_IS(T, S) || CLFLEET_IS(T, S##2) || CLFLEET_IS(T, S##3) || CLFLEET_IS(T, S##4) || CLFLEET_IS(T, S##8) ||   \
     CLFLEET_IS(T, S##16))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLFLEET_DOUBLES(T) CLFLEET_MADE_OF(T, double)
#else
#define CLFLEET_DOUBLES(T) 0
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CLFLEET_HALVES(T) CLFLEET_MADE_OF(T, half)
#else
#define CLFLEET_HALVES(T) CLFLEET_IS(T, half)
#endif

#define CLFLEET_DESCRIBE(T)                                                                                            \
    *clfleet_out++ = sizeof(T);                                                                                        \
    *clfleet_out++ = (CLFLEET_MADE_OF(T, char) || CLFLEET_IS(T, signed char)) + 2 * CLFLEET_MADE_OF(T, short) +        \
                     4 * CLFLEET_MADE_OF(T, int) + 8 * CLFLEET_MADE_OF(T, long);                                       \
    *clfleet_out++ = CLFLEET_MADE_OF(T, uchar) + 2 * CLFLEET_MADE_OF(T, ushort) + 4 * CLFLEET_MADE_OF(T, uint) +       \
                     8 * CLFLEET_MADE_OF(T, ulong);                                                                    \
    *clfleet_out++ = 2 * CLFLEET_HALVES(T) + 4 * CLFLEET_MADE_OF(T, float) + 8 * CLFLEET_DOUBLES(T);

__kernel void clfleet_describe_types(__global uint* clfleet_out) {
    CLFLEET_TYPES
}
