#pragma once

#include "stencil/tiling.hpp"

namespace clfleet::stencil {

struct Choice {
    Tiling tiling;
    /// For one step, as a model of the device has it.
    double seconds = 0;
};

inline constexpr std::size_t most_choices = 6;

/// The tilings worth trying on a device that has `slices` slices of the grid, the most promising first.
/// There is at least one.
std::vector<Choice> choose_tilings(const Problem& problem, const Target& target, Index slices);

/// One step a pass, for any rule on any device.
Tiling direct_tiling(const Problem& problem, const Target& target);

} // namespace clfleet::stencil
