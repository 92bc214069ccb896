#pragma once

#include "stencil/tiling.hpp"

namespace clfleet::stencil {

/// The OpenCL C of the kernel `advance`, whose arguments grid.cl lists. It moves `word` cells at a time, so every row
/// and every slab must start at a multiple of that.
std::string generate_source(const Problem& problem, const Tiling& tiling, const Target& target, int word);

} // namespace clfleet::stencil
