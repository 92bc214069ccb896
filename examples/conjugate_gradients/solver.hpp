// A conjugate-gradient solver. The matrix is banded, so a device needs only a halo of the search direction.
#pragma once

#include "poisson.hpp"

#include <clfleet/clfleet.hpp>

namespace conjugate_gradients {

using namespace clfleet;

struct Solver {
    const Fleet& fleet;
    Poisson matrix;

    int n = matrix.rows(), groups = (n + group - 1) / group;
    Array<int> row_start = fleet.array<int>({n + 1}), column = fleet.array<int>({n * Poisson::row_length});
    Array<double> value = fleet.array<double>(column.shape()), shares = fleet.array<double>({groups});
    Array<double> x = fleet.array<double>({n}), r = x.copy(), p = x.copy(), q = x.copy();
    Program program = fleet.compile(source);
    Launch multiply = launch("multiply"), descend = launch("descend"), turn = launch("turn");
    /// r . r
    double residual = 0;

    Solver(const Fleet& on, Poisson problem) : fleet(on), matrix(problem) {
        row_start.generate([](Index row) { return row * Poisson::row_length; });
        column.generate([&](Index k) { return matrix.entry(k).column; });
        value.generate([&](Index k) { return matrix.entry(k).value; });
        r.generate([&](Index row) { return matrix.right_side(row); });
        step_along_p(0);
    }

    void iterate() {
        const Window entries = own(Poisson::row_length);
        multiply(out(q, own), in(row_start, halo(1)), in(column, entries), in(value, entries), in(p, halo(matrix.side)),
                 out(shares, per_group()), local(group), n);
        step_along_p(residual / shares.sum());
    }

private:
    [[nodiscard]] Launch launch(std::string_view name) const {
        return program.kernel(name).over(groups * group).group(group);
    }

    void step_along_p(double alpha) {
        descend(inout(x, own), inout(r, own), in(p, own), in(q, own), out(shares, per_group()), local(group), alpha, n);
        const double before = std::exchange(residual, shares.sum());
        turn(inout(p, own), in(r, own), before == 0 ? 0 : residual / before, n);
    }
};

} // namespace conjugate_gradients
