// examples/conjugate_gradients in MPI and OpenCL. A rank's columns are renumbered so that the neighbours' parts of p
// follow its own.
#pragma once

#include "conjugate_gradients/poisson.hpp"
#include "plain.hpp"

#include <numeric>

namespace conjugate_gradients {

struct ByHand {
    clfleet::bench::Plain cl;
    int band, first, n, groups;
    clfleet::device::Memory row_start, column, value, shares, x, r, p, q;
    std::vector<double> host_shares, leaving, arriving;
    clfleet::Local tree{group * sizeof(double)};
    double residual = 0;

    ByHand(const clfleet::device::Device& device, Poisson matrix)
        : cl(device, source), band(matrix.side), first(cl.share(matrix.rows(), cl.rank)),
          n(cl.share(matrix.rows(), cl.rank + 1) - first), groups((n + group - 1) / group), host_shares(groups),
          leaving(2 * band), arriving(2 * band) {
        std::vector<int> starts{0}, columns;
        std::vector<double> values, right_side;
        for (std::int64_t row = first; row < first + n; ++row) {
            for (int k = 0; k < Poisson::row_length; ++k) {
                const Poisson::Entry entry = matrix.entry(row * Poisson::row_length + k);
                const int own = entry.column - first;
                columns.push_back(own < 0 ? n + band + own : own >= n ? own + band : own);
                values.push_back(entry.value);
            }
            starts.push_back(static_cast<int>(columns.size()));
            right_side.push_back(matrix.right_side(row));
        }
        row_start = cl.buffer(starts);
        column = cl.buffer(columns);
        value = cl.buffer(values);
        r = cl.buffer(right_side);
        shares = cl.buffer(host_shares);
        for (auto* vector : {&x, &p, &q})
            *vector = cl.buffer(std::vector<double>(n + 2 * band));
        step_along_p(0);
    }

    void iterate() {
        if (cl.ranks > 1)
            exchange_p();
        cl.launch("multiply", groups * group, group, {}, q, row_start, column, value, p, shares, tree, n);
        step_along_p(residual / sum_of_shares());
    }

    void exchange_p() {
        cl.read(p, 0, band, leaving.data(), CL_FALSE);
        cl.read(p, n - band, band, leaving.data() + band);
        std::array<MPI_Request, 4> requests{};
        for (const int side : {0, 1}) {
            const int peer = side == 0 ? cl.before : cl.after;
            MPI_Irecv(&arriving[side * band], band, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[side]);
            MPI_Isend(&leaving[side * band], band, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[2 + side]);
        }
        MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
        cl.write(p, n, 2 * band, arriving.data());
    }

    double sum_of_shares() {
        cl.read(shares, 0, groups, host_shares.data());
        double total = std::reduce(host_shares.begin(), host_shares.end());
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        return total;
    }

    void step_along_p(double alpha) {
        cl.launch("descend", groups * group, group, {}, x, r, p, q, shares, tree, alpha, n);
        const double before = std::exchange(residual, sum_of_shares());
        cl.launch("turn", groups * group, group, {}, p, r, before == 0 ? 0 : residual / before, n);
    }
};

} // namespace conjugate_gradients
