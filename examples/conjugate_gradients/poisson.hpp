// The problem: Poisson's equation on a square, as a sparse matrix with five entries in each row.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace conjugate_gradients {

inline constexpr std::string_view source =
#include "conjugate_gradients.cl.inc"
    ;
inline constexpr int group = 256;

struct Poisson {
    static constexpr int row_length = 5;
    struct Entry {
        int column;
        double value;
    };

    int side;

    [[nodiscard]] int rows() const { return side * side; }

    /// A neighbour beyond the square's edge is stored as a 0 on the diagonal.
    [[nodiscard]] Entry entry(std::int64_t number) const {
        const auto row = static_cast<int>(number / row_length);
        const int distance = std::array{-side, -1, 0, 1, side}[number % row_length];
        const int column = row + distance;
        if (column < 0 || column >= rows() || (column / side != row / side && column % side != row % side))
            return {row, 0};
        return {column, distance == 0 ? 4. : -1.};
    }

    [[nodiscard]] static double solution(std::int64_t row) { return static_cast<double>(row * 7919 % 1009) / 1009; }

    [[nodiscard]] double right_side(std::int64_t row) const {
        double total = 0;
        for (std::int64_t k = row * row_length; k < (row + 1) * row_length; ++k)
            total += entry(k).value * solution(entry(k).column);
        return total;
    }
};

} // namespace conjugate_gradients
