// One step of heat in six instructions, with no branch. `scale` is from scales.cl; insulators hold 0.
// The mean of a conducting cell is below its bound, which wraps round to a huge number. A fixed cell's scale of 2 or
// more takes its mean above its bound, which is its temperature. An insulator's negative scale makes its mean 0.
const float mean = saturate(fma(ratio, u, u(-1, 0) + u(0, -1) + u(0, 1) + u(1, 0)) * scale);
const uint bound = as_uint(scale) - (1u << 30);
return as_float(min(as_uint(mean), bound));
