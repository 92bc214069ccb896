#pragma once

#include <clfleet/shape.hpp>

namespace clfleet {

/// Like the next two, for a `value` of at least 0 and a `unit` above 0.
constexpr Index divide_up(Index value, Index unit) {
    return (value + unit - 1) / unit;
}

constexpr Index round_up(Index value, Index unit) {
    return divide_up(value, unit) * unit;
}

constexpr Index round_down(Index value, Index unit) {
    return value / unit * unit;
}

} // namespace clfleet
