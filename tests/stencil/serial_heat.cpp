#include "serial_heat.hpp"

namespace clfleet::test {

template <class Real>
std::vector<Real> serial_heat(const World& world, float alpha, float dt, Index steps) {
    const Real outer = alpha * dt;
    const Real inner = 1 - outer / 4;
    std::vector<Real> now(world.temperatures.begin(), world.temperatures.end());
    std::vector<Real> next = now;
    for (; steps > 0; --steps, now.swap(next))
        for (Index y = 0, cell = 0; y < world.height; ++y)
            for (Index x = 0; x < world.width; ++x, ++cell) {
                if (world.flags[cell] != 0)
                    continue;
                Real weight = inner;
                Real sum = inner * now[cell];
                const auto visit = [&](bool inside, Index neighbour) {
                    if (inside && world.flags[neighbour] != 2) {
                        weight += outer;
                        sum += outer * now[neighbour];
                    }
                };
                visit(y > 0, cell - world.width);
                visit(y < world.height - 1, cell + world.width);
                visit(x > 0, cell - 1);
                visit(x < world.width - 1, cell + 1);
                const Real mean = sum / weight;
                next[cell] = mean > 1 ? 1 : mean > 0 ? mean : 0;
            }
    return now;
}

template std::vector<float> serial_heat(const World&, float, float, Index);
template std::vector<double> serial_heat(const World&, float, float, Index);

} // namespace clfleet::test
