// For fast.cl and exact.cl: one float that says all about a cell, by the top two of its bits.
//   00  it conducts, and this is its scale, by how many of its neighbours are not insulators
//   01  it is fixed at the temperature in the other bits
//   10  it is an insulator, and keeps its temperature in the other bits while the grid holds 0 for it
//   11  it is either, at a temperature of -0
// Everything outside the grid is an insulator.
const int open = (coord(0) > 0 && flags(-1, 0) != 2) + (coord(0) < extent(0) - 1 && flags(1, 0) != 2) +
                 (coord(1) > 0 && flags(0, -1) != 2) + (coord(1) < extent(1) - 1 && flags(0, 1) != 2);
const float conducting = open == 4 ? scale4 : open == 3 ? scale3 : open == 2 ? scale2 : open == 1 ? scale1 : scale0;
const uint kind = as_int(u) < 0 ? 3 : flags;
return flags == 0 ? conducting : as_float(kind << 30 | as_uint(u));
