// For exact.cl: a bit for each neighbour that is not an insulator, and bit 4 where the cell never changes.
// Everything outside the grid is an insulator.
return (coord(0) > 0 && flags(-1, 0) != 2) | (coord(0) < extent(0) - 1 && flags(1, 0) != 2) << 1 |
       (coord(1) > 0 && flags(0, -1) != 2) << 2 | (coord(1) < extent(1) - 1 && flags(0, 1) != 2) << 3 |
       (flags != 0) << 4;
