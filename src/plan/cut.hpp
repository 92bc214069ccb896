#pragma once

#include "plan/launch.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace clfleet::plan {

/// How every axis of every array is dealt out: each device is home to a consecutive share, in proportion to its weight.
class Shares {
public:
    /// An entry for each device; some weight is above 0.
    Shares(std::span<const double> weights, std::vector<std::uint64_t> largest_buffers);

    [[nodiscard]] int devices() const { return static_cast<int>(largest_buffers_.size()); }
    [[nodiscard]] double share(int device) const { return starts_[device + 1] - starts_[device]; }
    [[nodiscard]] int heaviest() const { return heaviest_; }
    /// The rows of an axis that are at home on the devices [first, last).
    [[nodiscard]] Rows home(Index extent, int first, int last) const;
    /// The buffers that a device needs for its share of an array.
    [[nodiscard]] int slabs(int device, std::uint64_t array_bytes) const;

private:
    std::vector<double> starts_;
    std::vector<std::uint64_t> largest_buffers_;
    int heaviest_ = 0;
};

/// The launch's pieces, none empty, ascending in indices and in places. The cuts follow the homes of the first array
/// written, so launches over the same rows meet them on the same devices. Throws Refusal for a senseless window.
std::vector<Piece> cut(const Launch& launch, const Shares& shares);

} // namespace clfleet::plan
