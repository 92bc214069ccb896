const uchar neighbours = u(-1, -1) + u(-1, 0) + u(-1, 1) + u(0, -1) + u(0, 1) + u(1, -1) + u(1, 0) + u(1, 1);
return (neighbours | u) == 3; // three neighbours, or two and alive
