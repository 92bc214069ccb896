// Built with -O3 -march=native.
#include "by_hand.hpp"

namespace clfleet::bench {

void openmp_steps(std::vector<float>& now, std::vector<float>& next, const Shape& shape, Index steps) {
    const Index nx = shape[shape.axes() - 1];
    const Index plane = shape.row_size();
    for (; steps > 0; --steps, now.swap(next)) {
        const float* __restrict in = now.data();
        float* __restrict out = next.data();
#pragma omp parallel for
        for (Index z = 1; z < shape.rows() - 1; ++z) {
            if (plane == nx)
                for (Index i = z * nx + 1; i < (z + 1) * nx - 1; ++i)
                    out[i] = 0.2F * (in[i] + in[i - nx] + in[i - 1] + in[i + 1] + in[i + nx]);
            for (Index row = z * plane + nx; row < (z + 1) * plane - nx; row += nx)
                for (Index i = row + 1; i < row + nx - 1; ++i)
                    out[i] = 0.4F * in[i] +
                             0.1F * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane]);
        }
    }
}

} // namespace clfleet::bench
