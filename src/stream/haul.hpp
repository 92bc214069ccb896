// Moves a chunk's elements between their storage and host buffers, on many threads.
#pragma once

#include "device/copy.hpp"
#include "device/crew.hpp"
#include "plan/region.hpp"
#include "stream/storage.hpp"

namespace clfleet::stream {

/// Some elements of an array, and the host memory that stands for them.
struct Load {
    const Storage* storage = nullptr;
    plan::Region elements;
    std::byte* host = nullptr;
    /// The element at `host`, if they keep their distances there. Otherwise they are packed.
    std::optional<Index> origin;
};

/// Up reads the storage; down writes it. `threads` counts the caller, who should help.
[[nodiscard]] device::Errand haul(std::vector<Load> loads, device::Direction direction, unsigned threads);

/// Writes these elements of a file as they were before the stream. Blocks.
void carry_over(const Storage& storage, const plan::Region& elements, unsigned threads);

} // namespace clfleet::stream
