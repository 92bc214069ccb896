#pragma once

#include "io/npy_reader.hpp"

#include <optional>

namespace clfleet::stream {

/// Where a HostArray's elements lie: in memory, or in the file `path`. Any thread may read and write.
struct Storage {
    ElementType type;
    Shape shape;
    std::byte* memory = nullptr;
    bool writable = true;

    std::optional<std::filesystem::path> path;
    /// Absent while a new file's elements are zeros.
    std::optional<io::NpyReader> reader;
    /// The file that a stream has written since `reader` was opened.
    std::optional<std::filesystem::path> written;
    /// While a stream writes the file: its successor, and where the elements start there.
    Output* output = nullptr;
    std::uint64_t data_offset = 0;

    [[nodiscard]] std::size_t bytes(Index elements) const { return static_cast<std::size_t>(elements) * type.size; }
    [[nodiscard]] std::span<std::byte> all_memory() const { return {memory, path ? 0 : bytes(shape.size())}; }
    [[nodiscard]] bool is_blank() const { return path && !reader; }

    /// Brings `reader` up to date.
    void reopen();
    /// Whole elements from the flat index `first`. A file reads as it was before the stream.
    void read(Index first, std::span<std::byte> elements) const;
    void write(Index first, std::span<const std::byte> elements) const;
};

} // namespace clfleet::stream
