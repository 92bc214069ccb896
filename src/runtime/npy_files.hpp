#pragma once

#include "io/npy_reader.hpp"

#include <optional>

namespace clfleet::runtime {

/// A .npy file that a fleet has opened as an array.
struct NpyInput {
    /// Collective. Throws Error, on all ranks, unless the file holds `wanted`.
    NpyInput(const Fleet& fleet, const std::filesystem::path& file, std::optional<ElementType> wanted);

    /// Absent on the ranks that leave a pipe to rank 0.
    std::optional<io::NpyReader> reader;
    FleetInput input;
    ElementType type;
    Shape shape;
};

/// Fills `bytes` with elements of `type`, which may be vectors of the file's numbers, from the flat index `first` on.
void read(const io::NpyReader& reader, ElementType type, Index first, std::span<std::byte> bytes);

/// What comes before the elements in an array's file.
std::string npy_header(ElementType type, const Shape& shape);

} // namespace clfleet::runtime
