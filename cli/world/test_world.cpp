// The standard test world: a hot row, a cold spot, and a maze of insulators between them.
#include "world.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace clfleet::world {
namespace {

/// The cells with x in [left, right) and y in [bottom, top).
struct Block {
    std::uint64_t left;
    std::uint64_t right;
    std::uint64_t bottom;
    std::uint64_t top;
    std::uint8_t flag = insulator;
    float temperature = 0;
};

/// Later blocks cover earlier ones.
std::vector<Block> blocks_of_side(std::uint64_t n) {
    const std::uint64_t low = n / 3;
    const std::uint64_t mid = n / 2;
    const std::uint64_t high = 2 * n / 3;
    return {{0, n, 0, n},
            {1, n - 1, 1, n - 1, conductor},
            {0, high, low, low + 1},
            {low, n, high, high + 1},
            {high, high + 1, low, mid},
            {low, low + 1, mid, high},
            {1, n - 1, 1, 2, fixed, 1},
            {mid, mid + 1, n - 3, n - 2, fixed, 0}};
}

/// Passes one property of every cell to `write(first, values)`, a band of rows at a time.
template <class Value, class Write>
void paint(std::uint64_t side, Value Block::*property, Write write) {
    constexpr std::uint64_t band_cells = std::uint64_t{1} << 18;
    const std::uint64_t band_rows = std::max<std::uint64_t>(band_cells / side, 1);
    const std::vector<Block> blocks = blocks_of_side(side);
    std::vector<Value> band;
    for (std::uint64_t bottom = 0; bottom < side; bottom += band_rows) {
        const std::uint64_t top = std::min(bottom + band_rows, side);
        band.resize((top - bottom) * side);
        for (const Block& block : blocks)
            for (std::uint64_t y = std::max(block.bottom, bottom); y < std::min(block.top, top); ++y)
                std::fill_n(&band[(y - bottom) * side + block.left], block.right - block.left, block.*property);
        write(bottom * side, band);
    }
}

} // namespace

void write_test_world(const std::filesystem::path& path, std::uint64_t side, float alpha, Format format) {
    if (side < smallest_test_world)
        throw Error(fmt::format("the test world needs a side of at least 3, not {}", side));
    const Writer writer({side, side, alpha}, format);
    write_file(path, writer.file_size(), [&](Output& output) {
        writer.write_frame(output);
        paint(side, &Block::flag, [&](auto first, const auto& band) { writer.write_flags(output, first, band); });
        paint(side, &Block::temperature,
              [&](auto first, const auto& band) { writer.write_temperatures(output, first, band); });
    });
}

} // namespace clfleet::world
