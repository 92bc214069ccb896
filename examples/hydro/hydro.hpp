// The host side of hydro.cl: one GPU's sequence of launches, with a window on each array and no messages.
#pragma once

#include "gas.hpp"

#include <clfleet/clfleet.hpp>

#include <bit>

namespace hydro {

using namespace clfleet;

struct Simulation {
    const Fleet& fleet;
    Gas gas;

    int nx = gas.nx, ny = gas.ny;
    Array<double> density = fleet.array<double>({ny + 4, nx + 4}), energy = density.copy(), pressure = density.copy(),
                  sound = density.copy(), density1 = density.copy(), energy1 = density.copy();
    Array<double> u = fleet.array<double>({ny + 5, nx + 5}), v = u.copy(), u1 = u.copy(), v1 = u.copy();
    Array<double> mass_x = fleet.array<double>({ny + 4, nx + 5}), energy_x = mass_x.copy();
    Array<double> mass_y = fleet.array<double>({ny + 5, nx + 4}), energy_y = mass_y.copy();
    Array<cl_uint> least = fleet.array<cl_uint>({1});
    Program program = fleet.compile(source);
    double time = 0;

    Simulation(const Fleet& on, Gas problem) : fleet(on), gas(problem) {
        density.generate([&](Index j, Index i) { return gas.density(j, i); });
        energy.generate([&](Index j, Index i) { return gas.energy(j, i); });
    }

    void step() {
        const Window near = halo(1), far = halo(2);
        over("ideal_gas", nx, ny)(out(pressure, own), out(sound, own), in(density, own), in(energy, own), nx);
        least.fill(CL_UINT_MAX);
        over("crossing_time", nx, ny)(reduce(least, minimum), in(sound, own), in(u, near), in(v, near), local(group),
                                      nx, gas.cell_size());
        const double dt = courant * std::bit_cast<float>(least.at(0)), ratio = dt / gas.cell_size();
        time += dt;

        over("predict", nx, ny)(inout(pressure, own), in(density, own), in(sound, own), in(u, near), in(v, near), nx,
                                ratio);
        reflect(pressure);
        over("accelerate", nx + 1, ny + 1)(out(u1, own), out(v1, own), in(u, own), in(v, own), in(density, near),
                                           in(pressure, near), nx, ratio);
        reflect(u1, -1, 1);
        reflect(v1, 1, -1);
        over("compress", nx, ny)(out(density1, own), out(energy1, own), in(density, own), in(energy, own),
                                 in(pressure, own), in(u, near), in(v, near), in(u1, near), in(v1, near), nx, ratio);
        reflect(density1);
        reflect(energy1);

        over("flux_x", nx + 1, ny)(out(mass_x, own), out(energy_x, own), in(density1, own), in(energy1, own),
                                   in(u, near), in(u1, near), nx, ratio);
        over("flux_y", nx, ny + 1)(out(mass_y, own), out(energy_y, own), in(density1, far), in(energy1, far),
                                   in(v, own), in(v1, own), nx, ratio);
        reflect(mass_x, -1, 1);
        reflect(mass_y, 1, -1);
        over("remap_cells", nx, ny)(inout(density, own), out(energy, own), in(energy1, own), in(mass_x, own),
                                    in(mass_y, near), in(energy_x, own), in(energy_y, near), nx);
        reflect(density);
        over("remap_nodes", nx + 1, ny + 1)(out(u, own), out(v, own), in(u1, near), in(v1, near), in(density, near),
                                            in(mass_x, near), in(mass_y, near), nx);
    }

private:
    [[nodiscard]] Launch over(std::string_view kernel, int columns, Index rows, Range first = {2, 2}) const {
        return program.kernel(kernel).over({padded(columns), rows}).group({group, 1}).offset(first);
    }

    /// Fills the ghost cells. The two-row launches run only where those rows live.
    void reflect(const Array<double>& a, double x_sign = 1, double y_sign = 1) const {
        const int rows = a.shape()[0], width = a.shape()[1], staggered = rows - ny - 4;
        program.kernel("reflect_columns").over(rows - 4).offset(2)(inout(a, own), nx, width - nx - 4, x_sign);
        for (const auto& [first, mirror] : {std::pair(0, 3 + staggered), std::pair(rows - 2, 2 * rows - 5 - staggered)})
            over("reflect_rows", width, 2, {0, first})(inout(a, halo(4), own), width, mirror, y_sign);
    }
};

} // namespace hydro
