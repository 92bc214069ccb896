// Solves Poisson's equation for a right-hand side whose solution is known.
#include "solver.hpp"

#include <algorithm>
#include <cmath>

using namespace conjugate_gradients;

int main() {
    const Fleet fleet;
    Solver solver(fleet, Poisson{.side = 101});
    int iterations = 0;
    for (; solver.residual > 1e-20 && iterations < 1000; ++iterations)
        solver.iterate();

    Index row = 0;
    const bool solved =
        std::ranges::all_of(solver.x.gather(), [&](double x) { return std::abs(x - Poisson::solution(row++)) < 1e-8; });
    fleet.print(solved ? "solved" : "not solved", " in ", iterations, " iterations on ", fleet.description());
    return solved ? 0 : 1;
}
