// What the reader and the writer of worlds must agree on.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace clfleet::world {

static_assert(std::endian::native == std::endian::little, "binary worlds are copied to and from memory as they are");

inline constexpr std::string_view text_magic = "HPCEHeatWorldV0";
inline constexpr std::string_view binary_magic = "HPCEHeatWorldV0Binary";
inline constexpr std::string_view marker_word = "-";
inline constexpr std::string_view end_word = "End";
inline constexpr std::size_t binary_cell_size = 4;

/// Keeps every offset in a file far from overflowing.
inline constexpr std::uint64_t most_cells = std::uint64_t{1} << 48;

/// True from 0 to 1, and for -0. Comparing the bits needs no branch.
inline constexpr auto is_temperature = [](float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return bits <= std::bit_cast<std::uint32_t>(1.0F) || bits == std::bit_cast<std::uint32_t>(-0.0F);
};

/// The index of the first value that `valid` rejects, or `values.size()`.
template <class Value, class Valid>
[[nodiscard]] std::size_t first_invalid(std::span<const Value> values, Valid valid) {
    unsigned invalid = 0;
    for (const Value value : values)
        invalid |= valid(value) ? 0U : 1U; // no early exit, so that it vectorises
    if (invalid == 0)
        return values.size();
    return static_cast<std::size_t>(std::ranges::find_if_not(values, valid) - values.begin());
}

} // namespace clfleet::world
