// Second order in time and eighth in space. `courant2` is (speed * dt / dx)^2.
const float laplacian =
    -205.0f / 24 * u
    + 8.0f / 5 * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1))
    - 1.0f / 5 * (u(-2, 0, 0) + u(2, 0, 0) + u(0, -2, 0) + u(0, 2, 0) + u(0, 0, -2) + u(0, 0, 2))
    + 8.0f / 315 * (u(-3, 0, 0) + u(3, 0, 0) + u(0, -3, 0) + u(0, 3, 0) + u(0, 0, -3) + u(0, 0, 3))
    - 1.0f / 560 * (u(-4, 0, 0) + u(4, 0, 0) + u(0, -4, 0) + u(0, 4, 0) + u(0, 0, -4) + u(0, 0, 4));
return 2 * u - before + courant2 * laplacian;
