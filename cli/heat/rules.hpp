#pragma once

#include <clfleet/stencil.hpp>

#include <cstdint>

namespace clfleet::heat {

enum class Arithmetic : std::uint8_t {
    /// Rearranged for speed; drifts from a float64 run as `exact` does.
    fast,
    /// The reference's operations in the reference's order.
    exact,
};

/// Steps a heat world in place. Collective. `temperatures` lie in [0, 1], and `flags` (0 conducts, 1 is fixed, 2
/// insulates) have the same 2-D shape. Steps taken in several calls give the bytes that one call gives.
/// `on_progress` is Stepping::on_progress.
Stepped advance(const Fleet& fleet, const Array<float>& temperatures, const Array<std::uint8_t>& flags, float alpha,
                float dt, Index steps, Arithmetic arithmetic, const std::function<void(Index)>& on_progress = {});

} // namespace clfleet::heat
