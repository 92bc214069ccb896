// The problem: gas at rest in a box, denser and hotter in its lower left part. The states are those of Sod's shock
// tube.
#pragma once

#include <cstdint>
#include <string_view>

namespace hydro {

inline constexpr std::string_view source =
#include "hydro.cl.inc"
    ;
inline constexpr int group = 64;
/// The time step, as a fraction of the time in which a signal crosses a cell.
inline constexpr double courant = 0.4;

struct Gas {
    /// The box, in cells. It is 1 high.
    int nx, ny;
    int dense_columns, dense_rows;

    [[nodiscard]] double cell_size() const { return 1. / ny; }
    /// These take indices that count the ghost cells.
    [[nodiscard]] bool is_dense(std::int64_t j, std::int64_t i) const {
        return j < dense_rows + 2 && (i < dense_columns + 2 || dense_columns == nx);
    }
    [[nodiscard]] double density(std::int64_t j, std::int64_t i) const { return is_dense(j, i) ? 1 : 0.125; }
    [[nodiscard]] double energy(std::int64_t j, std::int64_t i) const { return is_dense(j, i) ? 2.5 : 2; }
};

inline int padded(int columns) {
    return (columns + group - 1) / group * group;
}

} // namespace hydro
