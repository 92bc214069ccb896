#include "stream/storage.hpp"

#include "device/copy.hpp"
#include "runtime/npy_files.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::stream {

void Storage::reopen() {
    if (!written)
        return;
    const io::NpyHeader& header = reader.emplace(InputFile(*written)).header();
    if (header.elements * header.type.size != bytes(shape.size()) || type.size % header.type.size != 0)
        throw Error(fmt::format("{} has changed since a stream wrote it. Open it again.", reader->name()));
    written.reset();
}

void Storage::read(Index first, std::span<std::byte> elements) const {
    if (!path)
        device::copy_past_caches(elements.data(), {memory + bytes(first), elements.size()});
    else if (reader)
        runtime::read(*reader, type, first, elements);
    else
        std::fill_n(elements.data(), elements.size(), std::byte{});
}

void Storage::write(Index first, std::span<const std::byte> elements) const {
    if (path)
        output->write(data_offset + bytes(first), elements);
    else
        device::copy_past_caches(memory + bytes(first), elements);
}

} // namespace clfleet::stream
