// Lets a cloud collapse, and checks that the kinetic energy that it gains is the potential energy that it loses.
#include "nbody.hpp"

namespace {

struct Energy {
    double kinetic = 0;
    double potential = 0;
};

Energy energy_of(const nbody::Simulation& simulation) {
    const auto x = simulation.position.gather();
    const auto v = simulation.velocity.gather();
    Energy energy;
    for (std::size_t i = 0; i < x.size(); ++i) {
        energy.kinetic += x[i].s[3] * std::pow(std::hypot(v[i].s[0], v[i].s[1], v[i].s[2]), 2) / 2;
        for (std::size_t j = 0; j < i; ++j) {
            const float distance = std::hypot(x[i].s[0] - x[j].s[0], x[i].s[1] - x[j].s[1], x[i].s[2] - x[j].s[2]);
            energy.potential -= x[i].s[3] * x[j].s[3] / std::hypot(distance, nbody::softening);
        }
    }
    return energy;
}

} // namespace

int main() {
    const clfleet::Fleet fleet;
    nbody::Simulation simulation(fleet, 1009);
    const Energy before = energy_of(simulation);
    for (int step = 0; step < 150; ++step)
        simulation.step();
    const Energy after = energy_of(simulation);

    const double released = before.potential - after.potential;
    fleet.print("potential energy lost ", released, ", kinetic energy gained ", after.kinetic);
    return released > 0.1 && std::abs(after.kinetic / released - 1) < 0.02 ? 0 : 1;
}
