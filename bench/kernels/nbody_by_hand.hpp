// examples/nbody in MPI and OpenCL. Every rank holds all positions and moves its own share of them.
#pragma once

#include "nbody/cluster.hpp"
#include "plain.hpp"

namespace nbody {

struct ByHand {
    clfleet::bench::Plain cl;
    int n;
    std::vector<cl_float4> host;
    std::vector<int> starts, counts;
    clfleet::device::Memory position, moved, velocity;

    ByHand(const clfleet::device::Device& device, int bodies) : cl(device, source), n(bodies), host(n) {
        const auto start = [&](int rank) { return std::min(cl.share((n + group - 1) / group, rank) * group, n); };
        for (int rank = 0; rank < cl.ranks; ++rank) {
            starts.push_back(4 * start(rank));
            counts.push_back(4 * (start(rank + 1) - start(rank)));
        }
        velocity = cl.buffer(host);
        moved = cl.buffer(host);
        for (int body = 0; body < n; ++body)
            host[body] = first_position(body, n);
        position = cl.buffer(host);
    }

    void step() {
        const int first = starts[cl.rank] / 4, count = counts[cl.rank] / 4, last = first + count;
        if (count > 0)
            cl.launch("advance_bodies", (count + group - 1) / group * group, group, first, position, moved, velocity,
                      clfleet::Local{group * sizeof(cl_float4)}, n, softening, dt);
        std::swap(position, moved);
        if (cl.ranks == 1)
            return;
        cl.read(position, first, count, host.data() + first, CL_FALSE);
        cl.finish();
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, host.data(), counts.data(), starts.data(), MPI_FLOAT,
                       MPI_COMM_WORLD);
        cl.write(position, 0, first, host.data());
        cl.write(position, last, n - last, host.data() + last);
    }
};

} // namespace nbody
