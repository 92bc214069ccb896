// Heat worlds and their two file formats (docs/heat.md). Needs neither MPI nor a device.
#pragma once

#include <clfleet/files.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace clfleet::world {

/// The values of a cell's flag.
inline constexpr std::uint8_t conductor = 0;
inline constexpr std::uint8_t fixed = 1;
inline constexpr std::uint8_t insulator = 2;

enum class Format { text, binary };

struct Header {
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    float alpha = 0;

    [[nodiscard]] std::uint64_t cells() const { return width * height; }
};

class TextIndex;

/// Reads any range of cells, from any thread; `first` is `y * width + x`. Throws Error for a bad cell, naming it.
class Reader {
public:
    /// Throws Error unless `file` has a header, both markers and the end word, with room for every cell between them.
    explicit Reader(InputFile file);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    [[nodiscard]] const Header& header() const { return header_; }
    void read_flags(std::uint64_t first, std::span<std::uint8_t> flags) const;
    void read_temperatures(std::uint64_t first, std::span<float> temperatures) const;

private:
    void locate_binary_cells(std::uint64_t start);
    void locate_text_cells(std::uint64_t start);

    InputFile file_;
    Header header_;
    std::unique_ptr<TextIndex> words_; ///< Null for the binary format.
    std::uint64_t flags_at_ = 0;       ///< A byte offset, or in text the number of a word.
    std::uint64_t temperatures_at_ = 0;
};

/// Writes any range of cells, from any thread or rank: in both formats every cell has a fixed place.
class Writer {
public:
    Writer(const Header& header, Format format);

    [[nodiscard]] std::uint64_t file_size() const;

    /// Everything but the cells. One rank calls it, once.
    void write_frame(Output& output) const;
    void write_flags(Output& output, std::uint64_t first, std::span<const std::uint8_t> flags) const;
    /// Throws Error for a temperature outside [0, 1], which no reader would accept.
    void write_temperatures(Output& output, std::uint64_t first, std::span<const float> temperatures) const;

private:
    /// The flags, or the temperatures.
    struct Section {
        std::uint64_t start;
        std::size_t cell_size;
    };

    [[nodiscard]] std::uint64_t offset(const Section& section, std::uint64_t cell) const;

    template <class Value, class Encode>
    void write_cells(Output& output, const Section& section, std::uint64_t first, std::span<const Value> values,
                     Encode encode) const;

    Header header_;
    Format format_;
    std::string opening_;
    std::string marker_;
    Section flags_{};
    Section temperatures_{};
};

inline constexpr std::uint64_t smallest_test_world = 3;

/// Writes the standard test world of `side` x `side` cells. Throws Error if that is too small.
void write_test_world(const std::filesystem::path& path, std::uint64_t side, float alpha, Format format);

enum class PictureFormat { bmp, png };

/// Draws one pixel for each cell, with row 0 at the bottom.
void write_picture(const std::filesystem::path& path, const Reader& world, PictureFormat format);

} // namespace clfleet::world
