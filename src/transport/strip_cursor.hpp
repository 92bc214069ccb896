#pragma once

#include "device/strip.hpp"

#include <algorithm>
#include <span>

namespace clfleet::transport {

inline std::size_t total_size(std::span<const device::Strip> strips) {
    std::size_t total = 0;
    for (const device::Strip& strip : strips)
        total += strip.length * strip.count;
    return total;
}

/// A position in a list of strips, for walking through it a chunk at a time.
class StripCursor {
public:
    /// The largest strip that starts at the position and holds at most `limit` bytes, which must remain. Moves past it.
    device::Strip next(std::span<const device::Strip> strips, std::size_t limit) {
        while (done_ == strips[index_].length * strips[index_].count) {
            ++index_;
            done_ = 0;
        }
        device::Strip strip = strips[index_];
        if (strip.stride == strip.length)
            strip = {strip.offset, strip.length * strip.count};
        const std::size_t row = done_ / strip.length;
        const std::size_t column = done_ % strip.length;
        strip.offset += row * strip.stride + column;
        if (column == 0 && strip.length <= limit)
            strip.count = std::min(strip.count - row, limit / strip.length);
        else
            strip = {strip.offset, std::min(strip.length - column, limit)};
        done_ += strip.length * strip.count;
        return strip;
    }

private:
    std::size_t index_ = 0;
    /// Bytes of that strip already passed.
    std::size_t done_ = 0;
};

} // namespace clfleet::transport
