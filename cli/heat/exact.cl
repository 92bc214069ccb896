// One step of heat with the reference's operations, in its order. `mask` is from masks.cl.
float weight = inner, sum = inner * u;
if (mask & 1) {
    weight += outer;
    sum += outer * u(-1, 0);
}
if (mask & 2) {
    weight += outer;
    sum += outer * u(1, 0);
}
if (mask & 4) {
    weight += outer;
    sum += outer * u(0, -1);
}
if (mask & 8) {
    weight += outer;
    sum += outer * u(0, 1);
}
const float mean = saturate(sum / weight);
return mask & 16 ? u : mean;
