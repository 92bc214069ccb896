#pragma once

#include <cstddef>

namespace clfleet::device {

/// `count` runs of `length` bytes, the first at `offset` and each `stride` after the one before: a block of columns.
struct Strip {
    std::size_t offset = 0;
    std::size_t length = 0;
    std::size_t stride = 0;
    std::size_t count = 1;
};

} // namespace clfleet::device
