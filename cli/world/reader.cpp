#include "format.hpp"
#include "words.hpp"
#include "world.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

namespace clfleet::world {
namespace {

/// Binary cells are checked in pieces that are still in the cache.
constexpr std::size_t piece_cells = std::size_t{64} << 10;

template <class Number>
std::optional<Number> parse(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-"))
        word.remove_prefix(1);
    Number value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (end != word.data() + word.size())
        return std::nullopt;
    if constexpr (std::is_same_v<Number, float>) {
        // Also reported for a number so small that it simply rounds to zero.
        if (error == std::errc::result_out_of_range)
            return parse<double>(word);
    }
    return error == std::errc{} ? std::optional(value) : std::nullopt;
}

/// Takes the usual "d.dddddddd" in a few instructions, with the same result as `parse`.
std::optional<float> take_eight_decimals(Scanner& text) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    const std::string_view ahead = text.ahead();
    if (ahead.size() < 11 || (ahead[0] != '0' && ahead[0] != '1') || ahead[1] != '.' || !is_space(ahead[10]))
        return {};
    std::uint64_t digits = 0;
    std::memcpy(&digits, &ahead[2], sizeof digits);
    digits ^= '0' * each_byte;
    if (((digits | (digits + 6 * each_byte)) & (0xF0 * each_byte)) != 0)
        return {};
    digits = (digits * 10 + (digits >> 8U)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16U)) & 0x0000FFFF0000FFFF;
    digits = (digits * 10000 + (digits >> 32U)) & 0xFFFFFFFF;
    text.skip(11);
    // Rounding twice is harmless: no such quotient lies within 2^-44 of halfway between two floats.
    return static_cast<float>(((ahead[0] - '0') * 1e8 + static_cast<double>(digits)) / 1e8);
}

[[noreturn]] void refuse_flag(const InputFile& file, const Header& header, std::uint64_t cell, std::string_view flag) {
    refuse(file, fmt::format("the flag of cell x={}, y={} is {}, and only 0, 1 and 2 are valid", cell % header.width,
                             cell / header.width, show(flag)));
}

[[noreturn]] void refuse_temperature(const InputFile& file, const Header& header, std::uint64_t cell,
                                     std::string_view temperature) {
    refuse(file, fmt::format("the temperature of cell x={}, y={} is {}, not a number from 0 to 1", cell % header.width,
                             cell / header.width, show(temperature)));
}

void expect(const InputFile& file, std::string_view found, std::string_view wanted, std::string_view after) {
    if (found != wanted)
        refuse(file, fmt::format("'{}' must follow its {}, but {} does", wanted, after, show(found)));
}

std::string count_of(const Header& header, std::string_view things) {
    return fmt::format("{} x {} {}", header.width, header.height, things);
}

Format read_magic(const InputFile& file, Scanner& text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::string_view magic = text.next();
    if (magic.starts_with(byte_order_mark))
        magic = magic == byte_order_mark ? text.next() : magic.substr(byte_order_mark.size());
    if (magic == text_magic)
        return Format::text;
    if (magic == binary_magic)
        return Format::binary;
    if (magic.empty())
        refuse(file, "it is empty");
    if (magic.starts_with("\xFF\xFE") || magic.starts_with("\xFE\xFF"))
        refuse(file, "it is UTF-16, as PowerShell's > writes. Save it as UTF-8, or write it with -o");
    refuse(file, fmt::format("it starts with {}, not {} or {}", show(magic), text_magic, binary_magic));
}

Header read_sizes(const InputFile& file, Scanner& text) {
    const auto side = [&](std::string_view name) {
        const std::string_view word = text.next();
        const std::uint64_t value = parse<std::uint64_t>(word).value_or(0);
        if (value == 0)
            refuse(file, fmt::format("its {} is {}, not a positive whole number", name, show(word)));
        return value;
    };
    Header header{.width = side("width"), .height = side("height")};
    if (header.height > most_cells / header.width)
        refuse(file, fmt::format("its {} are over the limit of 2^48", count_of(header, "cells")));
    const std::string_view word = text.next();
    header.alpha = parse<float>(word).value_or(NAN);
    if (!std::isfinite(header.alpha))
        refuse(file, fmt::format("its alpha is {}, not a finite number", show(word)));
    return header;
}

} // namespace

Reader::Reader(InputFile file) : file_(std::move(file)) {
    Scanner text(file_, 0);
    const Format format = read_magic(file_, text);
    header_ = read_sizes(file_, text);
    constexpr std::size_t shortest_text_cell = 2;
    file_.require_room(2 * header_.cells() * (format == Format::binary ? binary_cell_size : shortest_text_cell));
    if (format == Format::binary)
        locate_binary_cells(text.offset());
    else
        locate_text_cells(text.offset());
}

Reader::~Reader() = default;

void Reader::locate_binary_cells(std::uint64_t start) {
    const std::uint64_t section_size = header_.cells() * binary_cell_size;
    const auto section_after = [&](std::uint64_t offset, std::string_view before, std::string_view name) {
        Scanner text(file_, offset);
        expect(file_, text.ahead().substr(0, 1), marker_word, before);
        const std::uint64_t first = text.offset() + 1;
        const std::uint64_t held = file_.length_up_to(first + section_size) - first;
        if (held < section_size)
            refuse(file_, fmt::format("it is truncated after {} of its {}", held / binary_cell_size, name));
        return first;
    };
    const std::string flags = count_of(header_, "flags");
    const std::string temperatures = count_of(header_, "temperatures");
    flags_at_ = section_after(start, "sizes", flags);
    temperatures_at_ = section_after(flags_at_ + section_size, flags, temperatures);
    expect(file_, Scanner(file_, temperatures_at_ + section_size).next(), end_word, temperatures);
}

void Reader::locate_text_cells(std::uint64_t start) {
    const std::uint64_t cells = header_.cells();
    expect(file_, Scanner(file_, start).next(), marker_word, "sizes");
    flags_at_ = 1;
    temperatures_at_ = flags_at_ + cells + 1;
    words_ = std::make_unique<TextIndex>(file_, start, temperatures_at_ + cells + 1);
    const auto check_section = [&](std::uint64_t first, const std::string& name, std::string_view closing) {
        if (words_->words() < first + cells)
            refuse(file_, fmt::format("it is truncated after {} of its {}", words_->words() - first, name));
        expect(file_, words_->seek(first + cells).next(), closing, name);
    };
    check_section(flags_at_, count_of(header_, "flags"), marker_word);
    check_section(temperatures_at_, count_of(header_, "temperatures"), end_word);
}

void Reader::read_flags(std::uint64_t first, std::span<std::uint8_t> flags) const {
    if (words_) {
        Scanner text = words_->seek(flags_at_ + first);
        for (std::size_t i = 0; i < flags.size(); ++i) {
            const std::string_view ahead = text.ahead();
            if (ahead.size() > 1 && ahead[0] >= '0' && ahead[0] <= '2' && is_space(ahead[1])) {
                flags[i] = static_cast<std::uint8_t>(ahead[0] - '0');
                text.skip(2);
                continue;
            }
            const std::string_view word = text.next();
            const double flag = parse<double>(word).value_or(NAN);
            if (flag != conductor && flag != fixed && flag != insulator)
                refuse_flag(file_, header_, first + i, word);
            flags[i] = static_cast<std::uint8_t>(flag);
        }
        return;
    }
    std::vector<std::uint32_t> wide;
    for (std::size_t done = 0; done < flags.size(); done += wide.size()) {
        wide.resize(std::min(piece_cells, flags.size() - done));
        file_.read(flags_at_ + (first + done) * binary_cell_size, std::as_writable_bytes(std::span(wide)));
        const std::size_t bad =
            first_invalid<std::uint32_t>(wide, [](std::uint32_t flag) { return flag <= insulator; });
        if (bad < wide.size())
            refuse_flag(file_, header_, first + done + bad, std::to_string(wide[bad]));
        std::ranges::transform(wide, &flags[done], [](std::uint32_t flag) { return static_cast<std::uint8_t>(flag); });
    }
}

void Reader::read_temperatures(std::uint64_t first, std::span<float> temperatures) const {
    if (words_) {
        Scanner text = words_->seek(temperatures_at_ + first);
        for (std::size_t i = 0; i < temperatures.size(); ++i) {
            const std::optional<float> usual = take_eight_decimals(text);
            const std::string_view word = usual ? "" : text.next();
            const float value = usual ? *usual : parse<float>(word).value_or(NAN);
            if (!is_temperature(value))
                refuse_temperature(file_, header_, first + i, usual ? fmt::format("{}", value) : word);
            temperatures[i] = value;
        }
        return;
    }
    for (std::size_t done = 0; done < temperatures.size(); done += piece_cells) {
        const auto piece = temperatures.subspan(done, std::min(piece_cells, temperatures.size() - done));
        file_.read(temperatures_at_ + (first + done) * binary_cell_size, std::as_writable_bytes(piece));
        const std::size_t bad = first_invalid<float>(piece, is_temperature);
        if (bad < piece.size())
            refuse_temperature(file_, header_, first + done + bad, fmt::format("{}", piece[bad]));
    }
}

} // namespace clfleet::world
