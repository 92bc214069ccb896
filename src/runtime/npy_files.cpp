// Arrays to and from .npy files. A vector's lanes are the file's last axis, and a struct is plain bytes.
#include "runtime/npy_files.hpp"

#include "io/descriptor.hpp"
#include "runtime/fleet_files.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <cstring>
#include <optional>

namespace clfleet {
namespace {

/// NumPy's letter for each NumberKind, in order.
constexpr std::string_view kind_letters = "biufcV";

bool is_vector(ElementType type) {
    return type.lanes > 1 && type.kind != NumberKind::complex;
}

io::NpyType npy_type_of(ElementType type) {
    return {kind_letters[static_cast<std::size_t>(type.kind)], is_vector(type) ? type.lane_size() : type.size};
}

/// What ranks agree on about a file.
struct Layout {
    Index kind;
    Index element_size;
    Index axes;
    std::array<Index, Shape::max_axes + 1> extents;

    [[nodiscard]] ElementType type() const {
        const auto number = static_cast<NumberKind>(kind);
        return {number, static_cast<std::size_t>(element_size), number == NumberKind::complex ? 2U : 1U};
    }
};

Layout layout_of(const io::NpyReader& reader, bool of_vectors) {
    const io::NpyHeader& header = reader.header();
    if (header.shape.size() > Shape::max_axes + (of_vectors ? 1U : 0U))
        throw Error(fmt::format("{} has {} axes, and an array has at most {}. Merge some with reshape.", reader.name(),
                                header.shape.size(), Shape::max_axes));
    Layout layout{static_cast<Index>(kind_letters.find(header.type.kind)), static_cast<Index>(header.type.size),
                  static_cast<Index>(header.shape.size())};
    std::ranges::copy(header.shape, layout.extents.begin());
    return layout;
}

/// The shape of the file as an array of `wanted`. Throws Error if it holds something else.
Shape shape_as(ElementType wanted, const Layout& layout, const std::filesystem::path& file) {
    const std::span extents(layout.extents.data(), layout.axes);
    if (npy_type_of(wanted) != npy_type_of(layout.type())) {
        const io::NpyType remedy = npy_type_of(wanted);
        throw Error(fmt::format("{} holds {} where {} is wanted. Convert it in NumPy with {}('{}{}').", io::quote(file),
                                layout.type().name(), wanted.name(), remedy.kind == 'V' ? "view" : "astype",
                                remedy.kind, remedy.size));
    }
    if (!is_vector(wanted))
        return Shape(extents);
    if (extents.empty() || extents.back() != static_cast<Index>(wanted.lanes))
        throw Error(fmt::format("{} needs a last axis of {} to be read as {}, and has one of {}. Reshape or pad it.",
                                io::quote(file), wanted.lanes, wanted.name(), extents.empty() ? 1 : extents.back()));
    return Shape(extents.first(extents.size() - 1));
}

std::string open_reader(std::optional<io::NpyReader>& reader, InputFile file, std::optional<ElementType> wanted) {
    const Layout layout = layout_of(reader.emplace(std::move(file)), wanted && is_vector(*wanted));
    return {reinterpret_cast<const char*>(&layout), sizeof layout};
}

AnyArray load_npy(const Fleet& fleet, const std::filesystem::path& file, std::optional<ElementType> wanted) {
    fleet.state()->channel().note_call("load");
    const runtime::NpyInput npy(fleet, file, wanted);
    AnyArray array = fleet.array(npy.type, npy.shape);
    npy.input.fill(
        array, [&](Index first, std::span<std::byte> bytes) { runtime::read(*npy.reader, npy.type, first, bytes); });
    return array;
}

} // namespace

runtime::NpyInput::NpyInput(const Fleet& fleet, const std::filesystem::path& file, std::optional<ElementType> wanted)
    : input(fleet, file, [&](InputFile opened) { return open_reader(reader, std::move(opened), wanted); }) {
    Layout layout{};
    std::memcpy(&layout, input.header().data(), sizeof layout);
    type = wanted.value_or(layout.type());
    shape = shape_as(type, layout, file);
}

void runtime::read(const io::NpyReader& reader, ElementType type, Index first, std::span<std::byte> bytes) {
    reader.read(first * (type.size / reader.header().type.size), bytes);
}

std::string runtime::npy_header(ElementType type, const Shape& shape) {
    std::vector<std::uint64_t> extents(shape.extents().begin(), shape.extents().end());
    if (is_vector(type))
        extents.push_back(type.lanes);
    return io::format_npy_header(npy_type_of(type), extents);
}

AnyArray Fleet::load(const std::filesystem::path& file) const {
    return load_npy(*this, file, std::nullopt);
}

AnyArray Fleet::load(const std::filesystem::path& file, ElementType type) const {
    return load_npy(*this, file, type);
}

void AnyArray::save(const std::filesystem::path& file) const {
    const ElementType element = type();
    const std::string header = runtime::npy_header(element, shape());

    runtime::FleetState& fleet = runtime::fleet_of(*this);
    const auto fill = [&](Output& output) {
        fleet.together([&] {
            if (fleet.rank() == 0)
                output.write(0, std::as_bytes(std::span(header)));
        });
        read_local([&](Index first, std::span<const std::byte> bytes) {
            output.write(header.size() + first * element.size, bytes);
        });
    };
    runtime::write_file(fleet, file, header.size() + size() * element.size, fill, Sync::when_replacing);
}

} // namespace clfleet
