// The header of NumPy's .npy format, versions 1.0 to 3.0.
#pragma once

#include <clfleet/files.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clfleet::io {

/// An element type as NumPy spells it: `{'f', 4}` is float32.
struct NpyType {
    char kind; ///< b(ool), i(nteger), u(nsigned), f(loat), c(omplex) or V (plain bytes).
    std::size_t size;

    bool operator==(const NpyType&) const = default;
};

struct NpyHeader {
    NpyType type{};
    std::vector<std::uint64_t> shape; ///< Empty for a single value.
    bool fortran_order = false;
    bool swapped = false; ///< The byte order is not this machine's.
    std::uint64_t elements = 1;
    std::uint64_t data_offset = 0;
};

/// Throws Error unless `file` is a .npy file of numbers that holds all the data that it promises.
[[nodiscard]] NpyHeader read_npy_header(const InputFile& file);

/// The bytes that `numpy.save` puts before C-order data in this machine's byte order.
[[nodiscard]] std::string format_npy_header(NpyType type, std::span<const std::uint64_t> shape);

} // namespace clfleet::io
