// The problem: a cloud of bodies that starts at rest.
#pragma once

#include <clfleet/opencl.hpp>

#include <cmath>
#include <cstdint>
#include <string_view>

namespace nbody {

inline constexpr std::string_view source =
#include "nbody.cl.inc"
    ;
inline constexpr int group = 64;
inline constexpr float softening = 0.1F;
inline constexpr float dt = 0.002F;

/// Spread evenly through the unit cube, with a mass of 1 in all.
inline cl_float4 first_position(std::int64_t body, int n) {
    const auto place = [body](double root) {
        return static_cast<float>(std::fmod(static_cast<double>(body) * std::sqrt(root), 1));
    };
    return {{place(2), place(3), place(5), 1 / static_cast<float>(n)}};
}

} // namespace nbody
