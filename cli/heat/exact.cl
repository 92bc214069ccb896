// One step of heat with the reference's operations, in its order. `scale` is from scales.cl, and here is a quarter of
// the number of neighbours that are not insulators. Insulators hold 0, so adding their share changes no bit of a result.
const float sum = inner * u + outer * u(-1, 0) + outer * u(1, 0) + outer * u(0, -1) + outer * u(0, 1);
float weight = inner;
if (scale >= 0.25f)
    weight += outer;
if (scale >= 0.5f)
    weight += outer;
if (scale >= 0.75f)
    weight += outer;
if (scale >= 1.0f)
    weight += outer;
// A GPU takes a slow path to divide zero, and most of a young world is zero.
const float mean = saturate((sum == 0 ? 1 : sum) / weight);
return as_uint(scale) >= 1u << 30 ? u : sum == 0 ? 0 : mean;
