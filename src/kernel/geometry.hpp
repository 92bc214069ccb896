#pragma once

#include "plan/windows.hpp"

#include <clfleet/kernel.hpp>

#include <array>

namespace clfleet::kernel {

/// For x, y and z.
using Triple = std::array<Index, 3>;

inline Index product(const Triple& extents) {
    return extents[0] * extents[1] * extents[2];
}

/// Drivers may keep a global offset in 32 signed bits, and most kernels keep their indices so.
inline constexpr Index int_limit = Index{1} << 31;

/// What every device of the fleet allows one kernel.
struct GroupLimits {
    /// Work-items in a group that the library chooses, and in one that the user does. NVIDIA's driver reports a limit
    /// for the kernel that is below what it runs.
    Index chosen = 0;
    Index given = 0;
    Triple extents{};
    /// From reqd_work_group_size; zeros without.
    Triple required{};
};

/// A launch's range, checked and completed.
struct Geometry {
    int dimensions = 1;
    int split = 0;
    Triple size{1, 1, 1};
    Triple offset{};
    /// Zeros where neither the user nor the kernel cares, so that each part of the range may have its own.
    Triple group{};

    [[nodiscard]] bool has_group() const { return group[0] != 0; }
    /// Of the split dimension.
    [[nodiscard]] Interval range() const { return {offset[split], offset[split] + size[split]}; }
    [[nodiscard]] Index items_per_index() const { return size[(split + 1) % 3] * size[(split + 2) % 3]; }
    [[nodiscard]] plan::Indices indices() const;
};

/// Depends on nothing that differs between ranks or splits. Throws Error, naming `kernel`, for a range it cannot run.
Geometry resolve(const Extent& extent, const GroupLimits& limits, bool needs_group, std::string_view kernel);

/// A box of work-items that is enqueued at once.
struct Tile {
    /// Global offset included.
    Triple first;
    Triple size;
    /// Zeros leave the choice to the driver.
    Triple group;
};

/// Covers `part` of the split dimension. Where groups are free and an extent has no good divisor, that takes a main
/// tile with well-sized groups and a remainder.
class Tiling {
public:
    Tiling(const Geometry& geometry, Interval part, const GroupLimits& limits, bool on_cpu);

    [[nodiscard]] std::span<const Tile> tiles() const { return {tiles_.data(), count_}; }
    /// The fewest indices of the split dimension that make whole groups of the main tile.
    [[nodiscard]] static Index step(const Geometry& geometry, const GroupLimits& limits, bool on_cpu);

private:
    void divide(Tile tile, int dimension, Index budget);

    const Geometry& geometry_;
    const GroupLimits& limits_;
    bool on_cpu_;
    bool is_whole_;
    std::array<Tile, 8> tiles_;
    std::size_t count_ = 0;
};

} // namespace clfleet::kernel
