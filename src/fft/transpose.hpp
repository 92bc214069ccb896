#pragma once

#include "fft/operand.hpp"

namespace clfleet::fourier {

/// Some whole rows or whole columns of a complex matrix, dense and row-major on one device of the fleet.
struct Block {
    /// Position in FleetState::members().
    int member = 0;
    Interval range;
    /// Known only to the member's rank.
    Plane at;
};

/// Moves a matrix between blocks of rows and blocks of columns. Both lists are ascending and cover it.
struct Transpose {
    enum class Way : std::uint8_t { to_columns, to_rows };

    runtime::FleetState& fleet;
    Precision precision;
    std::span<const Block> rows;
    std::span<const Block> columns;

    /// Has `produce` enqueue the work that fills each of this rank's source blocks, given its position in the list.
    /// A block leaves while the next is computed. Returns when all has arrived and left. Collective.
    void run(Way way, const std::function<void(std::size_t)>& produce) const;
};

} // namespace clfleet::fourier
