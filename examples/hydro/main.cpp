// Two runs of the hydrodynamics, checked against what physics says. The second also counts the bytes between devices.
#include "hydro.hpp"

#include <cmath>
#include <string>

using namespace hydro;

namespace {

bool expect(const Fleet& fleet, std::string_view what, double value, double low, double high) {
    const bool right = value >= low && value <= high;
    fleet.print(what, ": ", value, right ? "" : ", which is wrong");
    return right;
}

/// The exact solution has two plateaus of density, which meet at y = 0.685 when the time is 0.2.
bool shock_tube(const Fleet& fleet) {
    Simulation tube(fleet, {.nx = 3, .ny = 202, .dense_columns = 3, .dense_rows = 101});
    while (tube.time < 0.2)
        tube.step();
    return expect(fleet, "density before the contact (exactly 0.4263)", tube.density.at(120, 3), 0.42, 0.433) &&
           expect(fleet, "density behind the shock (exactly 0.2656)", tube.density.at(158, 3), 0.26, 0.27);
}

double bytes_moved(const Fleet& fleet) {
    double total = 0;
    for (const std::string& ranks_bytes : fleet.allgather(std::to_string(fleet.statistics().bytes_moved)))
        total += static_cast<double>(std::stoull(ranks_bytes));
    return total;
}

/// Devices share out rows and not columns, so a wrong halo would break the symmetry about the diagonal.
bool corner_blast(const Fleet& fleet) {
    constexpr int side = 211;
    constexpr int dense = 101;
    constexpr int steps = 40;
    Simulation blast(fleet, {side, side, dense, dense});
    blast.step();
    const double bytes_before = bytes_moved(fleet);
    for (int step = 0; step < steps; ++step)
        blast.step();
    const double bytes_each_step = (bytes_moved(fleet) - bytes_before) / steps;

    const std::vector<double> density = blast.density.gather();
    double mass = 0;
    double asymmetry = 0;
    for (int j = 2; j < side + 2; ++j)
        for (int i = 2; i < side + 2; ++i) {
            mass += density[j * (side + 4) + i];
            asymmetry += std::abs(density[j * (side + 4) + i] - density[i * (side + 4) + j]);
        }
    // Nine arrays are read one row deep across a cut and two are read two rows deep, on both sides of it. Where arrays
    // of different heights are cut a row apart, up to one more row of each of the fourteen crosses.
    constexpr double halo_rows = 2 * (9 + 2 * 2) + 14;
    const double row_at_each_cut = (fleet.device_count() - 1) * (side + 5.) * sizeof(double);
    return expect(fleet, "mass gained", mass - (0.125 * side * side + 0.875 * dense * dense), -1e-8, 1e-8) &&
           expect(fleet, "asymmetry", asymmetry, 0, 1e-8) &&
           expect(fleet, "bytes moved in a step", bytes_each_step, row_at_each_cut, halo_rows * row_at_each_cut);
}

} // namespace

int main() {
    const Fleet fleet;
    return shock_tube(fleet) && corner_blast(fleet) ? 0 : 1;
}
