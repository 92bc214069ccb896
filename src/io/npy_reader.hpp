// Reads any part of a .npy file as C-order data in this machine's byte order.
#pragma once

#include "io/npy_header.hpp"

namespace clfleet::io {

class NpyReader {
public:
    /// Throws Error as `read_npy_header` does.
    explicit NpyReader(InputFile file);

    [[nodiscard]] const NpyHeader& header() const { return header_; }
    [[nodiscard]] const std::string& name() const { return file_.name(); }

    /// Fills `bytes` with whole elements, from the flat C-order index `first` on. Any thread may call it.
    void read(std::uint64_t first, std::span<std::byte> bytes) const;

private:
    InputFile file_;
    NpyHeader header_;
    std::vector<std::uint64_t> long_axes_;     ///< The shape without axes of length 1, which affect neither order.
    std::shared_ptr<const std::byte> columns_; ///< The whole file, if its order differs from C's.
};

} // namespace clfleet::io
