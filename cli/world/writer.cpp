#include "format.hpp"
#include "world.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <vector>

namespace clfleet::world {
namespace {

constexpr std::size_t text_flag_size = 2;
constexpr std::size_t text_temperature_size = 11;

/// Cells are encoded this many bytes at a time.
constexpr std::size_t piece_size = std::size_t{4} << 20;

constexpr auto four_digits = [] {
    std::array<std::array<char, 4>, 10000> table{};
    for (std::size_t number = 0; number < table.size(); ++number)
        for (std::size_t place = 4, rest = number; place > 0; rest /= 10)
            table[number][--place] = static_cast<char>('0' + rest % 10);
    return table;
}();

/// As printf's " %.8f", except that -0 has no sign.
constexpr auto put_text_temperature = [](char* text, float temperature) {
    // The product is exact in a double, and adding 2^52 leaves it in the low bits, rounded half to even.
    const auto scaled = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(double{temperature} * 1e8 + 0x1p52));
    text[0] = ' ';
    text[1] = static_cast<char>('0' + scaled / 100'000'000);
    text[2] = '.';
    std::memcpy(text + 3, &four_digits[scaled / 10'000 % 10'000], 4);
    std::memcpy(text + 7, &four_digits[scaled % 10'000], 4);
    return text + text_temperature_size;
};

constexpr auto put_text_flag = [](char* text, std::uint8_t flag) {
    text[0] = ' ';
    text[1] = static_cast<char>('0' + flag);
    return text + text_flag_size;
};

constexpr auto put_binary_flag = [](char* bytes, std::uint32_t flag) {
    std::memcpy(bytes, &flag, sizeof flag);
    return bytes + sizeof flag;
};

void write_text(Output& output, std::uint64_t offset, std::string_view text) {
    output.write(offset, std::as_bytes(std::span(text)));
}

} // namespace

Writer::Writer(const Header& header, Format format) : header_(header), format_(format), marker_(marker_word) {
    if (header.width == 0 || header.height == 0 || header.height > most_cells / header.width)
        throw Error(fmt::format("a world has from 1 to 2^48 cells, not {} x {}", header.width, header.height));
    const bool text = format == Format::text;
    if (text)
        marker_ += '\n';
    opening_ = fmt::format("{}\n{} {} {:g}\n{}", text ? text_magic : binary_magic, header.width, header.height,
                           double{header.alpha}, marker_);
    flags_ = {opening_.size(), text ? text_flag_size : binary_cell_size};
    temperatures_ = {offset(flags_, header.cells()) + marker_.size(), text ? text_temperature_size : binary_cell_size};
}

std::uint64_t Writer::file_size() const {
    return offset(temperatures_, header_.cells()) + end_word.size() + 1;
}

std::uint64_t Writer::offset(const Section& section, std::uint64_t cell) const {
    const std::uint64_t line_ends = format_ == Format::text ? cell / header_.width : 0;
    return section.start + cell * section.cell_size + line_ends;
}

void Writer::write_frame(Output& output) const {
    write_text(output, 0, opening_);
    write_text(output, offset(flags_, header_.cells()), marker_);
    write_text(output, offset(temperatures_, header_.cells()), std::string(end_word) + '\n');
}

template <class Value, class Encode>
void Writer::write_cells(Output& output, const Section& section, std::uint64_t first, std::span<const Value> values,
                         Encode encode) const {
    std::vector<char> piece;
    while (!values.empty()) {
        const std::uint64_t start = offset(section, first);
        const std::uint64_t last = first + std::min(values.size(), piece_size / section.cell_size);
        piece.resize(offset(section, last) - start);
        for (char* next = piece.data(); first < last;) {
            const auto row = values.first(std::min(last - first, header_.width - first % header_.width));
            for (const Value value : row)
                next = encode(next, value);
            first += row.size();
            values = values.subspan(row.size());
            if (format_ == Format::text && first % header_.width == 0)
                *next++ = '\n';
        }
        output.write(start, std::as_bytes(std::span(piece)));
    }
}

void Writer::write_flags(Output& output, std::uint64_t first, std::span<const std::uint8_t> flags) const {
    if (format_ == Format::text)
        return write_cells(output, flags_, first, flags, put_text_flag);
    write_cells(output, flags_, first, flags, put_binary_flag);
}

void Writer::write_temperatures(Output& output, std::uint64_t first, std::span<const float> temperatures) const {
    if (const std::size_t bad = first_invalid(temperatures, is_temperature); bad < temperatures.size()) {
        throw Error(fmt::format("cannot write the world: cell x={}, y={} has the temperature {}, outside 0 to 1",
                                (first + bad) % header_.width, (first + bad) / header_.width, temperatures[bad]));
    }
    if (format_ == Format::text)
        return write_cells(output, temperatures_, first, temperatures, put_text_temperature);
    output.write(offset(temperatures_, first), std::as_bytes(temperatures));
}

} // namespace clfleet::world
