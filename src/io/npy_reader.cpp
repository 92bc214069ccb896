#include "io/npy_reader.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

namespace clfleet::io {
namespace {

/// Copies a range of C-order elements out of Fortran-order data.
class Transposer {
public:
    Transposer(std::span<const std::uint64_t> shape, std::size_t element_size)
        : element_size_(element_size), axes_(shape.size()) {
        std::uint64_t from = element_size;
        std::uint64_t to = element_size;
        for (std::size_t axis = 0, back = shape.size() - 1; axis < shape.size(); ++axis, --back) {
            axes_[axis].extent = shape[axis];
            axes_[axis].from = std::exchange(from, from * shape[axis]);
            axes_[back].to = std::exchange(to, to * shape[back]);
        }
    }

    /// Cuts the range, which starts `offset` bytes into the C-order data, into the largest boxes that fit.
    void copy(const std::byte* data, std::uint64_t offset, std::span<std::byte> bytes) const {
        while (!bytes.empty()) {
            const auto slowest = std::ranges::find_if(
                axes_, [&](const Axis& axis) { return offset % axis.to == 0 && axis.to <= bytes.size(); });
            std::vector<Axis> box(slowest, axes_.end());
            Axis& rows = box.front();
            rows.extent = std::min(rows.extent - offset / rows.to % rows.extent, bytes.size() / rows.to);
            const std::byte* corner = data;
            for (const Axis& axis : axes_)
                corner += offset / axis.to % axis.extent * axis.from;
            copy_box(box, corner, bytes.data());
            offset += rows.extent * rows.to;
            bytes = bytes.subspan(rows.extent * rows.to);
        }
    }

private:
    struct Axis {
        std::uint64_t extent;
        std::uint64_t from; ///< Strides in bytes.
        std::uint64_t to;
    };

    /// Halves the box until both sides of the copy fit the cache, whatever its size.
    void copy_box(std::span<Axis> box, const std::byte* from, std::byte* to) const { // NOLINT(misc-no-recursion)
        constexpr std::uint64_t tile = 1024;
        std::uint64_t elements = 1;
        for (const Axis& axis : box)
            elements *= axis.extent;
        if (elements <= tile)
            return copy_tile(box, from, to);
        Axis& longest = *std::ranges::max_element(box, {}, &Axis::extent);
        const std::uint64_t whole = longest.extent;
        const std::uint64_t half = whole / 2;
        longest.extent = half;
        copy_box(box, from, to);
        longest.extent = whole - half;
        copy_box(box, from + half * longest.from, to + half * longest.to);
        longest.extent = whole;
    }

    void copy_tile(std::span<const Axis> box, const std::byte* from, std::byte* to) const { // NOLINT(misc-no-recursion)
        const Axis axis = box.front();
        if (box.size() > 1) {
            for (std::uint64_t i = 0; i < axis.extent; ++i)
                copy_tile(box.subspan(1), from + i * axis.from, to + i * axis.to);
            return;
        }
        const auto copy_row = [&](std::size_t size) {
            for (std::uint64_t i = 0; i < axis.extent; ++i)
                std::memcpy(to + i * size, from + i * axis.from, size);
        };
        switch (element_size_) { // a constant size makes each copy one instruction
        case 1:
            return copy_row(1);
        case 2:
            return copy_row(2);
        case 4:
            return copy_row(4);
        case 8:
            return copy_row(8);
        default:
            return copy_row(element_size_);
        }
    }

    std::size_t element_size_;
    std::vector<Axis> axes_;
};

template <class Word>
void reverse_words(std::span<std::byte> bytes, Word (*reverse)(Word)) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
        Word word = 0;
        std::memcpy(&word, &bytes[at], sizeof word);
        word = reverse(word);
        std::memcpy(&bytes[at], &word, sizeof word);
    }
}

void swap_byte_order(NpyType type, std::span<std::byte> bytes) {
    const std::size_t size = type.kind == 'c' ? type.size / 2 : type.size;
    if (size == 4)
        return reverse_words<std::uint32_t>(bytes, [](std::uint32_t word) { return __builtin_bswap32(word); });
    if (size == 8)
        return reverse_words<std::uint64_t>(bytes, [](std::uint64_t word) { return __builtin_bswap64(word); });
    for (std::size_t at = 0; at < bytes.size(); at += size)
        std::ranges::reverse(bytes.subspan(at, size));
}

} // namespace

NpyReader::NpyReader(InputFile file) : file_(std::move(file)), header_(read_npy_header(file_)) {
    std::ranges::remove_copy(header_.shape, std::back_inserter(long_axes_), 1U);
    if (header_.fortran_order && long_axes_.size() > 1 && header_.elements > 0)
        columns_ = file_.view(header_.data_offset + header_.elements * header_.type.size);
}

void NpyReader::read(std::uint64_t first, std::span<std::byte> bytes) const {
    const std::size_t size = header_.type.size;
    if (bytes.size() % size != 0 || first > header_.elements || bytes.size() / size > header_.elements - first) {
        throw Error(fmt::format("cannot read {} bytes from element {} of {}: it has {} elements of {} bytes",
                                bytes.size(), first, name(), header_.elements, size));
    }
    if (columns_)
        Transposer(long_axes_, size).copy(columns_.get() + header_.data_offset, first * size, bytes);
    else
        file_.read(header_.data_offset + first * size, bytes);
    if (header_.swapped && header_.type.kind != 'V')
        swap_byte_order(header_.type, bytes);
}

} // namespace clfleet::io
