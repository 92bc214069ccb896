// examples/hydro in MPI and OpenCL, as CloverLeaf does it: each rank has a strip of the box with ghost rows of its own,
// and both sides of a cut compute the nodes on it. A step has three exchanges, each of several arrays.
#pragma once

#include "hydro/gas.hpp"
#include "plain.hpp"

#include <bit>

namespace hydro {

struct ByHand {
    struct Field : clfleet::device::Memory {
        int rows, width;
        double x_sign, y_sign;
    };

    clfleet::bench::Plain cl;
    Gas gas;
    int nx = gas.nx, first = cl.share(gas.ny, cl.rank), ny = cl.share(gas.ny, cl.rank + 1) - first;
    Field density = field(0, 0, 1, 1, &Gas::density), energy = field(0, 0, 1, 1, &Gas::energy);
    Field pressure = field(0, 0), sound = field(0, 0), density1 = field(0, 0), energy1 = field(0, 0);
    Field u = field(1, 1), v = field(1, 1), u1 = field(1, 1, -1, 1), v1 = field(1, 1, 1, -1);
    Field mass_x = field(0, 1, -1, 1), energy_x = field(0, 1), mass_y = field(1, 0, 1, -1), energy_y = field(1, 0);
    clfleet::device::Memory least = cl.buffer(std::vector<cl_uint>(1));
    std::array<std::vector<double>, 2> leaving, arriving;
    double time = 0;

    ByHand(const clfleet::device::Device& device, Gas problem) : cl(device, source), gas(problem) {
        for (auto* message : {&leaving[0], &leaving[1], &arriving[0], &arriving[1]})
            message->resize(8 * (nx + 5));
    }

    [[nodiscard]] Field field(int y_staggered, int x_staggered, double x_sign = 1, double y_sign = 1,
                              decltype(&Gas::density) initial = nullptr) const {
        const int rows = ny + 4 + y_staggered, width = nx + 4 + x_staggered;
        std::vector<double> values(rows * width);
        for (int k = 0; initial && k < rows * width; ++k)
            values[k] = (gas.*initial)(first + k / width, k % width);
        return {cl.buffer(values), rows, width, x_sign, y_sign};
    }

    void step() {
        static constexpr cl_uint never = CL_UINT_MAX;
        run("ideal_gas", nx, ny, pressure, sound, density, energy, nx);
        cl.write(least, 0, 1, &never);
        run("crossing_time", nx, ny, least, sound, u, v, clfleet::Local{group * sizeof(float)}, nx, gas.cell_size());
        cl_uint bits = 0;
        cl.read(least, 0, 1, &bits);
        MPI_Allreduce(MPI_IN_PLACE, &bits, 1, MPI_UNSIGNED, MPI_MIN, MPI_COMM_WORLD);
        const double dt = courant * std::bit_cast<float>(bits), ratio = dt / gas.cell_size();
        time += dt;

        run("predict", nx, ny, pressure, density, sound, u, v, nx, ratio);
        fill_ghosts({&pressure}, 1);
        run("accelerate", nx + 1, ny + 1, u1, v1, u, v, density, pressure, nx, ratio);
        run("compress", nx, ny, density1, energy1, density, energy, pressure, u, v, u1, v1, nx, ratio);
        fill_ghosts({&u1, &v1, &density1, &energy1}, 2);
        run("flux_x", nx + 1, ny, mass_x, energy_x, density1, energy1, u, u1, nx, ratio);
        run("flux_y", nx, ny + 1, mass_y, energy_y, density1, energy1, v, v1, nx, ratio);
        run("remap_cells", nx, ny, density, energy, energy1, mass_x, mass_y, energy_x, energy_y, nx);
        fill_ghosts({&mass_x, &mass_y, &density}, 1);
        run("remap_nodes", nx + 1, ny + 1, u, v, u1, v1, density, mass_x, mass_y, nx);
    }

    void run(const std::string& kernel, int columns, int rows, const auto&... arguments) {
        cl.launch(kernel, {padded(columns), rows}, {group, 1}, {2, 2}, arguments...);
    }

    void fill_ghosts(std::initializer_list<const Field*> fields, int depth) {
        for (const Field* a : fields) {
            const int staggered = a->rows - ny - 4;
            cl.launch("reflect_columns", a->rows - 4, {}, 2, *a, nx, a->width - nx - 4, a->x_sign);
            const auto reflect = [&](int row, int mirror) {
                cl.launch("reflect_rows", {padded(a->width), 2}, {group, 1}, {0, row}, *a, a->width, mirror, a->y_sign);
            };
            if (cl.before == MPI_PROC_NULL)
                reflect(0, 3 + staggered);
            if (cl.after == MPI_PROC_NULL)
                reflect(a->rows - 2, 2 * a->rows - 5 - staggered);
        }
        if (cl.ranks > 1)
            exchange(fields, depth);
    }

    void exchange(std::initializer_list<const Field*> fields, int depth) {
        const std::array peers{cl.before, cl.after};
        const auto for_each_part = [&](const auto& copy) {
            int position = 0;
            for (const Field* a : fields) {
                for (const int side : {0, 1})
                    if (peers[side] != MPI_PROC_NULL)
                        copy(*a, side, position);
                position += depth * a->width;
            }
            return position;
        };
        const int length = for_each_part([&](const Field& a, int side, int position) {
            const int row = side == 0 ? a.rows - ny - 2 : ny + 2 - depth;
            cl.read(a, row * a.width, depth * a.width, &leaving[side][position], CL_FALSE);
        });
        cl.finish();
        std::array<MPI_Request, 4> requests{};
        for (const int side : {0, 1}) {
            MPI_Irecv(arriving[side].data(), length, MPI_DOUBLE, peers[side], 0, MPI_COMM_WORLD, &requests[side]);
            MPI_Isend(leaving[side].data(), length, MPI_DOUBLE, peers[side], 0, MPI_COMM_WORLD, &requests[2 + side]);
        }
        MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
        for_each_part([&](const Field& a, int side, int position) {
            cl.write(a, (side == 0 ? 2 - depth : a.rows - 2) * a.width, depth * a.width, &arriving[side][position]);
        });
    }
};

} // namespace hydro
