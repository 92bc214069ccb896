#include "kernel/geometry.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace clfleet::kernel {
namespace {

constexpr Index usual_group = 256;
constexpr Index most_work_items = Index{1} << 56;

std::string text_of(const Triple& extents, int dimensions) {
    std::string text = fmt::format("({}", extents[0]);
    for (int d = 1; d < dimensions; ++d)
        text += fmt::format(", {}", extents[d]);
    return text + ")";
}

Triple padded(const Range& range, Index filler) {
    Triple extents{filler, filler, filler};
    std::copy_n(range.extents.begin(), range.dimensions, extents.begin());
    return extents;
}

/// 0 if there is none from `least` to `most`.
Index largest_divisor(Index extent, Index least, Index most) {
    for (Index divisor = std::min(extent, most); divisor >= std::max<Index>(least, 1); --divisor)
        if (extent % divisor == 0)
            return divisor;
    return 0;
}

Triple choose_group(const Triple& size, const GroupLimits& limits) {
    Triple group{};
    Index budget = std::min(usual_group, limits.chosen);
    for (int d = 0; d < 3; ++d) {
        // Trees that halve a group are commoner than those that suit any size.
        const Index most = std::min(budget, limits.extents[d]);
        const Index power = std::min<Index>(size[d] & -size[d], std::bit_floor<std::uint64_t>(most));
        group[d] = power >= 32 ? power : std::max<Index>(largest_divisor(size[d], 1, most), 1);
        budget /= group[d];
    }
    return group;
}

/// What is wrong with the ranges' dimensions and signs, or nothing.
std::string fault_of(const Extent& extent) {
    const int dimensions = extent.global.dimensions;
    if (dimensions < 1 || dimensions > 3)
        return fmt::format("a range has 1 to 3 dimensions, not {}", dimensions);
    for (const auto& [range, name] : {std::pair(&extent.group, "work-group size"), std::pair(&extent.offset, "offset")})
        if (range->dimensions != 0 && range->dimensions != dimensions)
            return fmt::format("its range has {} dimensions but its {} has {}", dimensions, name, range->dimensions);
    if (extent.split && (*extent.split < 0 || *extent.split >= dimensions))
        return fmt::format("it cannot be split in dimension {}: its range has 0 to {}", *extent.split, dimensions - 1);
    Index room = most_work_items;
    for (int d = 0; d < dimensions; ++d) {
        const Index size = extent.global.extents[d];
        if (size < 0 || size > room)
            return fmt::format("its range {} is negative or exceeds 2^56", text_of(extent.global.extents, dimensions));
        if (const Index first = extent.offset.extents[d]; first < 0 || first > most_work_items)
            return fmt::format("its offset {} is negative or exceeds 2^56", text_of(extent.offset.extents, dimensions));
        room /= std::max<Index>(size, 1);
    }
    return {};
}

std::string fault_of_group(const Geometry& geometry, const GroupLimits& limits) {
    const auto fault = [&](const std::string& what) {
        return fmt::format("its work-group size {} {}", text_of(geometry.group, 3), what);
    };
    if (limits.required[0] != 0 && geometry.group != limits.required)
        return fault(fmt::format("is not the {} that it requires", text_of(limits.required, 3)));
    for (int d = 0; d < 3; ++d) {
        if (geometry.group[d] < 1 || geometry.group[d] > limits.extents[d])
            return fault(fmt::format("is not between 1 and the devices' {}", text_of(limits.extents, 3)));
        if (geometry.size[d] % geometry.group[d] != 0)
            return fault(fmt::format("does not divide its range {}; round the range up", text_of(geometry.size, 3)));
    }
    if (product(geometry.group) > limits.given)
        return fault(fmt::format("exceeds the devices' {} work-items", limits.given));
    return {};
}

bool fits_one_group(const Triple& size, const GroupLimits& limits) {
    return product(size) <= std::min(usual_group, limits.chosen) && size[0] <= limits.extents[0] &&
           size[1] <= limits.extents[1] && size[2] <= limits.extents[2];
}

/// Work-items in a group of a main tile. A CPU pays for each group, but needs many to keep its cores busy.
Index group_budget(const Geometry& geometry, const GroupLimits& limits, bool on_cpu) {
    const Index for_cpu = product(geometry.size) < (1 << 18) ? 64 : 512;
    return std::min(on_cpu ? for_cpu : usual_group, limits.chosen);
}

} // namespace

plan::Indices Geometry::indices() const {
    if (has_group())
        return {range(), group[split], group[split]};
    // Without a group size, a range may still be padded for a usual one.
    return {range(), split == 0 ? usual_group : 32, 1};
}

Geometry resolve(const Extent& extent, const GroupLimits& limits, bool needs_group, std::string_view kernel) {
    const auto refuse_if = [&](const std::string& fault) {
        if (!fault.empty())
            throw Error(fmt::format("cannot launch {}: {}", kernel, fault));
    };
    refuse_if(fault_of(extent));
    Geometry geometry{extent.global.dimensions, 0, padded(extent.global, 1), padded(extent.offset, 0)};
    geometry.split = extent.split.value_or(geometry.size[2] > 1 ? 2 : geometry.size[1] > 1 ? 1 : 0);
    if (extent.group.dimensions != 0 || limits.required[0] != 0) {
        geometry.group = extent.group.dimensions != 0 ? padded(extent.group, 1) : limits.required;
        refuse_if(fault_of_group(geometry, limits));
    } else if (needs_group) {
        geometry.group = choose_group(geometry.size, limits);
    }
    return geometry;
}

Tiling::Tiling(const Geometry& geometry, Interval part, const GroupLimits& limits, bool on_cpu)
    : geometry_(geometry), limits_(limits), on_cpu_(on_cpu), is_whole_(part == geometry.range()) {
    Tile tile{geometry.offset, geometry.size, geometry.group};
    tile.first[geometry.split] = part.first;
    tile.size[geometry.split] = part.size();
    // Drivers choose well for round extents, and a small range is not worth a second launch. But PoCL compiles anew for
    // each size that it chooses, and would choose one for each piece.
    const bool suits_driver = (tile.size[0] % 64 == 0 || product(tile.size) <= (1 << 14)) && (is_whole_ || !on_cpu);
    // NVIDIA's takes longer than a launch to choose for a range that one group can hold.
    if (!on_cpu && !geometry.has_group() && fits_one_group(tile.size, limits))
        tile.group = tile.size;
    if (geometry.has_group() || suits_driver)
        tiles_[count_++] = tile;
    else
        divide(tile, 0, group_budget(geometry, limits, on_cpu));
}

void Tiling::divide(Tile tile, int dimension, Index budget) {
    if (dimension == 3) {
        tiles_[count_++] = tile;
        return;
    }
    const Index first = tile.first[dimension];
    const Index extent = tile.size[dimension];
    const Index most = std::clamp<Index>(budget, 1, limits_.extents[dimension]);
    const auto add = [&](Index start, Index size, Index group) {
        tile.first[dimension] = first + start;
        tile.size[dimension] = size;
        tile.group[dimension] = group;
        if (size != 0)
            divide(tile, dimension + 1, budget / group);
    };
    const Index remainder = extent % most;
    if (on_cpu_ && !is_whole_ && dimension == geometry_.split) {
        add(0, extent - remainder, most);
        add(extent - remainder, remainder, 1);
        return;
    }
    const Index items = product(geometry_.size);
    const bool row_fits_cpu =
        on_cpu_ && dimension == 0 && items >= 16 * extent && extent <= std::min(limits_.chosen, limits_.extents[0]);
    if (extent <= most || row_fits_cpu) {
        add(0, extent, extent);
    } else if (const Index divisor = largest_divisor(extent, items <= (1 << 20) ? most / 4 : most * 3 / 4, most)) {
        add(0, extent, divisor);
    } else {
        add(0, extent - remainder, most);
        add(extent - remainder, remainder, remainder);
    }
}

Index Tiling::step(const Geometry& geometry, const GroupLimits& limits, bool on_cpu) {
    if (geometry.has_group())
        return geometry.group[geometry.split];
    Index budget = group_budget(geometry, limits, on_cpu);
    for (int d = 0; d < geometry.split; ++d)
        budget /= geometry.size[d];
    return std::max<Index>(budget, 1);
}

} // namespace clfleet::kernel
