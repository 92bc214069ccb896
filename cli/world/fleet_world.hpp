// A heat world spread over a fleet's devices.
#pragma once

#include "world.hpp"

#include <clfleet/fleet.hpp>

namespace clfleet::world {

/// The arrays have the shape (height, width).
struct World {
    Header header;
    Array<std::uint8_t> flags;
    Array<float> temperatures;
};

/// Collective, and each rank handles only its own rows of a file. `-` is standard input or output. Both throw Error.
[[nodiscard]] World load(const Fleet& fleet, const std::filesystem::path& path);
void save(const Fleet& fleet, const World& world, const std::filesystem::path& path, Format format);

} // namespace clfleet::world
