// What a rule sees. Every operation rounds as written, so no tiling or split can change a result.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wreturn-type"
#pragma clang diagnostic error "-Wimplicit-function-declaration"
#pragma clang diagnostic error "-Wuninitialized"
#pragma clang diagnostic error "-Wunused-value" // Such as the 0 of 0,25.
#endif

#define _INLINE static inline __attribute__((always_inline))

// Clamps to [0, 1], with +0 for a NaN or a negative zero.
_INLINE float saturate(float x) {
#if _PTX
    __asm__("cvt.sat.f32.f32 %0, %0;" : "+f"(x)); // Merges into the instruction before it.
    return x;
#else
    x = x > 0.0f ? x : 0.0f;
    return x < 1.0f ? x : 1.0f;
#endif
}
