#pragma once

#include <clfleet/array.hpp>

#include <cmath>

namespace clfleet::bench {

/// Sets the real numbers of a real or complex float array to a fixed noise.
inline void fill_with_noise(AnyArray& array) {
    array.write_local([lanes = array.type().lanes](Index first, std::span<std::byte> bytes) {
        std::uint64_t at = first * lanes;
        for (float& value : std::span(reinterpret_cast<float*>(bytes.data()), bytes.size() / sizeof(float))) {
            const std::uint64_t mixed = ++at * 0x9E3779B97F4A7C15;
            value = static_cast<float>(((mixed ^ mixed >> 29) * mixed) >> 40) / (1 << 24) - 0.5F;
        }
    });
}

/// Enough of a result to tell a wrong one.
inline std::vector<float> first_reals(const AnyArray& array) {
    const Index count = std::min<Index>(array.size(), 1 << 16);
    std::vector<float> reals(count * array.type().lanes);
    array.read_elements(0, count, reals.data());
    return reals;
}

inline bool are_close(const std::vector<float>& a, const std::vector<float>& b) {
    double apart = 0;
    double whole = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        apart += std::pow(a[i] - b[i], 2);
        whole += std::pow(b[i], 2);
    }
    return apart < 1e-9 * whole;
}

} // namespace clfleet::bench
