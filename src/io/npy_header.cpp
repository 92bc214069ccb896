#include "io/npy_header.hpp"

#include "io/text.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>
#include <string_view>
#include <utility>

namespace clfleet::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t version_end = magic.size() + 2;
constexpr std::size_t longest_header = std::size_t{1} << 20;
constexpr std::size_t most_axes = 64;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

[[noreturn]] void refuse(const InputFile& file, std::string_view reason) {
    throw Error(fmt::format("cannot read {} as a .npy file: {}", file.name(), reason));
}

std::string read_text(const InputFile& file, std::uint64_t offset, std::size_t length) {
    std::string text(length, '\0');
    file.read(offset, std::as_writable_bytes(std::span(text)));
    return text;
}

bool is_numpy_type(NpyType type) {
    const bool power_of_two = std::has_single_bit(type.size);
    switch (type.kind) {
    case 'b':
        return type.size == 1;
    case 'i':
    case 'u':
        return power_of_two && type.size <= 8;
    case 'f':
        return power_of_two && type.size >= 2 && type.size <= 16;
    case 'c':
        return power_of_two && type.size >= 8 && type.size <= 32;
    case 'V':
        return type.size > 0 && std::in_range<std::int32_t>(type.size);
    default:
        return false;
    }
}

/// Parses the Python literal `{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }`.
class DictionaryParser {
public:
    DictionaryParser(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

    NpyHeader parse() {
        NpyHeader header;
        std::set<std::string_view> keys;
        parse_list("{", "}", [&] {
            const std::string_view key = quoted();
            keys.insert(key);
            expect(":");
            parse_value(key, header);
        });
        if (keys.size() != 3)
            refuse(file_, "its header lacks one of 'descr', 'fortran_order' and 'shape'");
        return header;
    }

private:
    void parse_value(std::string_view key, NpyHeader& header) {
        if (key == "descr") {
            parse_type(header);
        } else if (key == "fortran_order") {
            header.fortran_order = accept("True");
            if (!header.fortran_order)
                expect("False");
        } else if (key == "shape") {
            header.shape.clear();
            parse_list("(", ")", [&] { header.shape.push_back(extent()); });
            if (header.shape.size() > most_axes)
                refuse(file_, "its shape has more axes than NumPy allows");
        } else {
            refuse(file_, fmt::format("its header has the unknown key '{}'", printable(key, 40)));
        }
    }

    void parse_type(NpyHeader& header) {
        if (accept("["))
            refuse(file_, "it holds records. Save each field as an array, or the records as a.view(f'V{a.itemsize}')");
        const std::string_view description = quoted();
        std::string_view code = description;
        const bool ordered = code.starts_with('<') || code.starts_with('>');
        header.swapped = ordered && code.front() != native_order;
        if (ordered || code.starts_with('|') || code.starts_with('='))
            code.remove_prefix(1);
        header.type = {};
        const char* end = code.data() + code.size();
        if (code.size() >= 2 && std::from_chars(code.data() + 1, end, header.type.size).ptr == end)
            header.type.kind = code.front();
        if (!is_numpy_type(header.type))
            refuse(file_, fmt::format("its type '{}' is not numeric", printable(description, 40)));
    }

    template <class Item>
    void parse_list(std::string_view open, std::string_view close, Item item) {
        expect(open);
        while (!accept(close)) {
            item();
            if (!accept(","))
                return expect(close);
        }
    }

    std::uint64_t extent() {
        skip_space();
        std::uint64_t value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc{})
            fail("the length of an axis");
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        accept("L"); // Python 2 marked long integers
        return value;
    }

    std::string_view quoted() {
        skip_space();
        const bool opened = rest_.starts_with('\'') || rest_.starts_with('"');
        const std::size_t close = opened ? rest_.find(rest_.front(), 1) : std::string_view::npos;
        if (close == std::string_view::npos)
            fail("a quoted word");
        const std::string_view word = rest_.substr(1, close - 1);
        rest_.remove_prefix(close + 1);
        return word;
    }

    bool accept(std::string_view word) {
        skip_space();
        if (!rest_.starts_with(word))
            return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    void expect(std::string_view word) {
        if (!accept(word))
            fail(fmt::format("'{}'", word));
    }

    void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    [[noreturn]] void fail(std::string_view expected) const {
        refuse(file_, fmt::format("its header needs {} where it has \"{}\"", expected, printable(rest_, 20)));
    }

    const InputFile& file_;
    std::string_view rest_;
};

/// Checks the magic and the version, and returns the size of the field that gives the header's length.
std::size_t length_field_size(const InputFile& file) {
    const std::string start = read_text(file, 0, file.length_up_to(version_end));
    if (start.empty())
        refuse(file, "it is empty");
    if (start.starts_with("PK"))
        refuse(file, "it is a .npz archive. Unzip it, or save one array with numpy.save");
    if (start.size() < version_end || !start.starts_with(magic))
        refuse(file, "it does not start like one");
    const int major = static_cast<unsigned char>(start[magic.size()]);
    if (major < 1 || major > 3)
        refuse(file, fmt::format("its format version is {}, and 1 to 3 are known", major));
    return major == 1 ? 2 : 4;
}

std::uint64_t count_elements(const InputFile& file, const NpyHeader& header) {
    // Like NumPy, refuse a huge shape even if an axis of length 0 makes it empty.
    std::uint64_t room = (std::uint64_t{1} << 62) / header.type.size;
    std::uint64_t count = 1;
    for (const std::uint64_t extent : header.shape) {
        room /= std::max<std::uint64_t>(extent, 1);
        count *= extent;
    }
    if (room == 0)
        refuse(file, "its shape is impossibly large");
    return count;
}

} // namespace

NpyHeader read_npy_header(const InputFile& file) {
    const std::string field = read_text(file, version_end, length_field_size(file));
    std::size_t length = 0;
    for (auto digit = field.rbegin(); digit != field.rend(); ++digit)
        length = length << 8U | static_cast<unsigned char>(*digit);
    if (length > longest_header)
        refuse(file, fmt::format("its header of {} bytes is over the limit of 1 MiB", length));

    NpyHeader header = DictionaryParser(file, read_text(file, version_end + field.size(), length)).parse();
    header.data_offset = version_end + field.size() + length;
    header.elements = count_elements(file, header);
    const std::uint64_t promised = header.elements * header.type.size;
    file.require_room(promised);
    const std::uint64_t held = file.length_up_to(header.data_offset + promised) - header.data_offset;
    if (held < promised) {
        refuse(file,
               fmt::format("it is truncated: its header promises {} bytes of data and {} follow", promised, held));
    }
    return header;
}

std::string format_npy_header(NpyType type, std::span<const std::uint64_t> shape) {
    constexpr std::size_t alignment = 64;
    constexpr std::size_t growth_digits = 21; // NumPy leaves room for the first axis to grow in place
    std::string axes;
    for (const std::uint64_t extent : shape)
        axes += fmt::format("{}{}", axes.empty() ? "" : ", ", extent);
    const char order = type.size == 1 || type.kind == 'V' ? '|' : native_order;
    std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", order, type.kind,
                                   type.size, axes, shape.size() == 1 ? "," : "");
    if (!shape.empty())
        text.append(growth_digits - std::to_string(shape.front()).size(), ' ');
    text.append(alignment - (version_end + 2 + text.size() + 1) % alignment, ' ');
    text += '\n';
    return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
           static_cast<char>(text.size() / 256) + text;
}

} // namespace clfleet::io
