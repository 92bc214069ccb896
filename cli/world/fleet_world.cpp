#include "fleet_world.hpp"

#include <cstddef>
#include <optional>

namespace clfleet::world {
namespace {

template <class T, class Byte>
std::span<T> elements_of(std::span<Byte> bytes) {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// A Header's fields, without the padding that follows them.
constexpr std::size_t header_bytes = offsetof(Header, alpha) + sizeof(Header::alpha);

} // namespace

World load(const Fleet& fleet, const std::filesystem::path& path) {
    std::optional<Reader> reader;
    const FleetInput input(fleet, path, [&](InputFile file) {
        return std::string(reinterpret_cast<const char*>(&reader.emplace(std::move(file)).header()), header_bytes);
    });
    Header header;
    input.header().copy(reinterpret_cast<char*>(&header), header_bytes);

    const Shape shape(header.height, header.width);
    World world{header, fleet.array<std::uint8_t>(shape), fleet.array<float>(shape)};
    input.fill(world.flags, [&](Index first, std::span<std::byte> bytes) {
        reader->read_flags(first, elements_of<std::uint8_t>(bytes));
    });
    input.fill(world.temperatures, [&](Index first, std::span<std::byte> bytes) {
        reader->read_temperatures(first, elements_of<float>(bytes));
    });
    return world;
}

void save(const Fleet& fleet, const World& world, const std::filesystem::path& path, Format format) {
    const Writer writer(world.header, format);
    write_file(fleet, path, writer.file_size(), [&](Output& output) {
        fleet.together([&] {
            if (fleet.rank() == 0)
                writer.write_frame(output);
        });
        world.flags.read_local([&](Index first, std::span<const std::byte> bytes) {
            writer.write_flags(output, first, elements_of<const std::uint8_t>(bytes));
        });
        world.temperatures.read_local([&](Index first, std::span<const std::byte> bytes) {
            writer.write_temperatures(output, first, elements_of<const float>(bytes));
        });
    });
}

} // namespace clfleet::world
