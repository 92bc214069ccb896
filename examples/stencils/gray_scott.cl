const float reaction = u * v * v;
next.u = u + 0.16f * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4 * u) - reaction + feed * (1 - u);
next.v = v + 0.08f * (v(-1, 0) + v(1, 0) + v(0, -1) + v(0, 1) - 4 * v) + reaction - (feed + kill) * v;
