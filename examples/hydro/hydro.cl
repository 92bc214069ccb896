// An ideal gas in a box, on a staggered grid: a Lagrangian step, and then a remap to the fixed grid.
// Density and energy lie in cells, velocities at their corners (nodes), and fluxes on their faces. Node (j, i) is the
// lower left corner of cell (j, i). Every array has two ghost rows and columns on each side, so indices start at 2.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define GAMMA 1.4

// Cells and y faces have rows of one length, nodes and x faces of another.
#define CELL(dj, di) ((j + (dj)) * (nx + 4) + i + (di))
#define NODE(dj, di) ((j + (dj)) * (nx + 5) + i + (di))
// Ranges are padded in x.
#define FOR_COLUMNS(count)                                                                                             \
    const int i = get_global_id(0), j = get_global_id(1);                                                              \
    if (i < (count) + 2)

#define CELLS_ROUND_NODE(a) ((a[CELL(-1, -1)] + a[CELL(0, 0)]) + (a[CELL(-1, 0)] + a[CELL(0, -1)]))
// The cell's width times the divergence of the velocity.
#define EXPANSION(u, v)                                                                                                \
    (0.5 * ((u[NODE(0, 1)] + u[NODE(1, 1)] - u[NODE(0, 0)] - u[NODE(1, 0)]) +                                          \
            (v[NODE(1, 0)] + v[NODE(1, 1)] - v[NODE(0, 0)] - v[NODE(0, 1)])))

typedef global double* restrict Field;
typedef const global double* restrict Input;

kernel void ideal_gas(Field pressure, Field sound, Input density, Input energy, int nx) {
    FOR_COLUMNS(nx) {
        pressure[CELL(0, 0)] = (GAMMA - 1) * density[CELL(0, 0)] * energy[CELL(0, 0)];
        sound[CELL(0, 0)] = sqrt(GAMMA * (GAMMA - 1) * energy[CELL(0, 0)]);
    }
}

// The least time in which a signal crosses a cell, as a float's bits: positive floats order as those do.
kernel void crossing_time(global uint* least, Input sound, Input u, Input v, local float* tree, int nx, double h) {
    const int me = get_local_id(0);
    float time = INFINITY;
    FOR_COLUMNS(nx) {
        time = h / (sound[CELL(0, 0)] + fabs(u[NODE(0, 0)]) + fabs(v[NODE(0, 0)]) + 2 * fabs(EXPANSION(u, v)));
    }
    tree[me] = time;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int width = get_local_size(0) / 2; width > 0; width /= 2) {
        if (me < width)
            tree[me] = fmin(tree[me], tree[me + width]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        atomic_min(least, as_uint(tree[0]));
}

// Advances the pressure by half a step, and adds the artificial viscosity that spreads shocks. `ratio` is dt / h.
kernel void predict(Field pressure, Input density, Input sound, Input u, Input v, int nx, double ratio) {
    FOR_COLUMNS(nx) {
        const double expansion = EXPANSION(u, v), squeeze = expansion < 0 ? -expansion : 0;
        pressure[CELL(0, 0)] = pressure[CELL(0, 0)] * (1 - 0.5 * GAMMA * ratio * expansion) +
                               density[CELL(0, 0)] * squeeze * (squeeze + 0.3 * sound[CELL(0, 0)]);
    }
}

kernel void accelerate(Field u1, Field v1, Input u, Input v, Input density, Input pressure, int nx, double ratio) {
    FOR_COLUMNS(nx + 1) {
        const double scale = 2 * ratio / CELLS_ROUND_NODE(density);
        const double rising = pressure[CELL(0, 0)] - pressure[CELL(-1, -1)];
        const double falling = pressure[CELL(-1, 0)] - pressure[CELL(0, -1)];
        u1[NODE(0, 0)] = u[NODE(0, 0)] - scale * (rising + falling);
        v1[NODE(0, 0)] = v[NODE(0, 0)] - scale * (rising - falling);
    }
}

// The cells as they are once their corners have moved.
kernel void compress(Field density1, Field energy1, Input density, Input energy, Input pressure, Input u, Input v,
                     Input u1, Input v1, int nx, double ratio) {
    FOR_COLUMNS(nx) {
        const double growth = 0.5 * ratio * (EXPANSION(u, v) + EXPANSION(u1, v1));
        density1[CELL(0, 0)] = density[CELL(0, 0)] / (1 + growth);
        energy1[CELL(0, 0)] = energy[CELL(0, 0)] - pressure[CELL(0, 0)] * growth / density[CELL(0, 0)];
    }
}

// The mean of `a` in the fraction `swept` of a cell that crosses the face before a[0], with a limited slope.
double upwind(const global double* a, int stride, double swept) {
    const double donor = swept > 0 ? a[-stride] : a[0];
    const double behind = donor - (swept > 0 ? a[-2 * stride] : a[stride]);
    const double ahead = (swept > 0 ? a[0] : a[-stride]) - donor;
    const double slope = behind * ahead <= 0 ? 0 : fabs(behind) < fabs(ahead) ? behind : ahead;
    return donor + 0.5 * (1 - fabs(swept)) * slope;
}

kernel void flux_x(Field mass_flux, Field energy_flux, Input density1, Input energy1, Input u, Input u1, int nx,
                   double ratio) {
    FOR_COLUMNS(nx + 1) {
        const double swept = 0.25 * ratio * (u[NODE(0, 0)] + u[NODE(1, 0)] + u1[NODE(0, 0)] + u1[NODE(1, 0)]);
        const double mass = swept * upwind(density1 + CELL(0, 0), 1, swept);
        mass_flux[NODE(0, 0)] = mass;
        energy_flux[NODE(0, 0)] = mass * upwind(energy1 + CELL(0, 0), 1, swept);
    }
}

kernel void flux_y(Field mass_flux, Field energy_flux, Input density1, Input energy1, Input v, Input v1, int nx,
                   double ratio) {
    FOR_COLUMNS(nx) {
        const double swept = 0.25 * ratio * (v[NODE(0, 0)] + v[NODE(0, 1)] + v1[NODE(0, 0)] + v1[NODE(0, 1)]);
        const double mass = swept * upwind(density1 + CELL(0, 0), nx + 4, swept);
        mass_flux[CELL(0, 0)] = mass;
        energy_flux[CELL(0, 0)] = mass * upwind(energy1 + CELL(0, 0), nx + 4, swept);
    }
}

kernel void remap_cells(Field density, Field energy, Input energy1, Input mass_x, Input mass_y, Input energy_x,
                        Input energy_y, int nx) {
#define INFLOW(x, y) ((x[NODE(0, 0)] - x[NODE(0, 1)]) + (y[CELL(0, 0)] - y[CELL(1, 0)]))
    FOR_COLUMNS(nx) {
        const double before = density[CELL(0, 0)], after = before + INFLOW(mass_x, mass_y);
        density[CELL(0, 0)] = after;
        energy[CELL(0, 0)] = (before * energy1[CELL(0, 0)] + INFLOW(energy_x, energy_y)) / after;
    }
}

// The mass that flows into a node's share of its four cells brings its velocity along.
kernel void remap_nodes(Field u, Field v, Input u1, Input v1, Input density, Input mass_x, Input mass_y, int nx) {
#define POSITIVE(flow) ((flow) > 0 ? (flow) : 0)
#define MIXED(a)                                                                                                       \
    (a[NODE(0, 0)] + ((left * (a[NODE(0, -1)] - a[NODE(0, 0)]) + right * (a[NODE(0, 1)] - a[NODE(0, 0)])) +            \
                      (below * (a[NODE(-1, 0)] - a[NODE(0, 0)]) + above * (a[NODE(1, 0)] - a[NODE(0, 0)]))) * per_mass)
    FOR_COLUMNS(nx + 1) {
        const double through_x = mass_x[NODE(-1, 0)] + mass_x[NODE(0, 0)];
        const double through_y = mass_y[CELL(0, -1)] + mass_y[CELL(0, 0)];
        const double left = POSITIVE(through_x + (mass_x[NODE(-1, -1)] + mass_x[NODE(0, -1)]));
        const double right = POSITIVE(-through_x - (mass_x[NODE(-1, 1)] + mass_x[NODE(0, 1)]));
        const double below = POSITIVE(through_y + (mass_y[CELL(-1, -1)] + mass_y[CELL(-1, 0)]));
        const double above = POSITIVE(-through_y - (mass_y[CELL(1, -1)] + mass_y[CELL(1, 0)]));
        const double per_mass = 1 / CELLS_ROUND_NODE(density);
        u[NODE(0, 0)] = MIXED(u1);
        v[NODE(0, 0)] = MIXED(v1);
    }
}

// Walls are mirrors. This fills the two ghost columns at both ends of a row; `staggered` is 1 for nodes and x faces.
kernel void reflect_columns(global double* a, int nx, int staggered, double sign) {
    const int width = nx + 4 + staggered;
    global double* row = a + get_global_id(0) * width;
    for (int k = 0; k < 2; ++k) {
        row[1 - k] = sign * row[2 + staggered + k];
        row[width - 2 + k] = sign * row[width - 3 - staggered - k];
    }
}

// Launched over two ghost rows. Row j is the image of row `mirror` - j.
kernel void reflect_rows(global double* a, int width, int mirror, double sign) {
    const int i = get_global_id(0), j = get_global_id(1);
    if (i < width)
        a[j * width + i] = sign * a[(mirror - j) * width + i];
}
