// Sets insulators to 0 before the steps, and gives them back their temperatures from `scale` after them.
const uint kind = as_uint(scale) >> 30;
return kind < 2 ? u : !restore ? 0.0f : kind == 2 ? -scale : -0.0f;
