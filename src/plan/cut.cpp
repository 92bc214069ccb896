#include "plan/cut.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clfleet::plan {
namespace {

void refuse_senseless_windows(const Launch& launch) {
    for (std::size_t i = 0; i < launch.uses.size(); ++i)
        for (const Window* window : {&launch.uses[i].reads, &launch.uses[i].writes})
            if (const std::string why = objection_to(*window, launch.uses[i].shape, launch.indices); !why.empty())
                throw Refusal(i, why);
}

/// The axis whose homes decide the cuts.
struct Guide {
    Window window;
    Index extent;
};

Guide choose_guide(const Launch& launch) {
    for (const ArrayUse& use : launch.uses)
        if (use.access != Access::in && follows_index(use.writes))
            return {use.writes, use.shape[use.writes.axis]};
    for (const ArrayUse& use : launch.uses)
        if (follows_index(use.reads))
            return {use.reads, use.shape[use.reads.axis]};
    return {own.shift(-launch.indices.range.first), launch.indices.range.size()};
}

/// The largest array of which a smaller piece needs a smaller buffer.
std::uint64_t largest_divisible_bytes(const Launch& launch) {
    std::uint64_t largest = 0;
    for (const ArrayUse& use : launch.uses) {
        const bool outermost = use.shape.stride(use.reads.axis) * use.shape[use.reads.axis] == use.shape.size();
        if (use.reads.kind != Window::Kind::all && outermost)
            largest = std::max(largest, use.shape.size() * use.element_size);
    }
    return largest;
}

Index cut_at_row(const Guide& guide, const Indices& indices, Index row) {
    const Interval range = indices.range;
    if (row <= 0 || row >= guide.extent)
        return row <= 0 ? range.first : range.last;
    const Index index = std::clamp(index_at_row(guide.window, indices, row), range.first, range.last);
    if (index == range.last)
        return index;
    const Index granules = (index - range.first + indices.granule / 2) / indices.granule;
    return std::min(range.first + granules * indices.granule, range.last);
}

} // namespace

Shares::Shares(std::span<const double> weights, std::vector<std::uint64_t> largest_buffers)
    : starts_(weights.size() + 1), largest_buffers_(std::move(largest_buffers)),
      heaviest_(static_cast<int>(std::ranges::max_element(weights) - weights.begin())) {
    std::partial_sum(weights.begin(), weights.end(), starts_.begin() + 1);
    const double total = starts_.back();
    for (double& start : starts_)
        start /= total;
}

Rows Shares::home(Index extent, int first, int last) const {
    const auto row = [&](int device) -> Index {
        return starts_[device] == 1 ? extent : std::llround(starts_[device] * static_cast<double>(extent));
    };
    return {row(first), row(last)};
}

int Shares::slabs(int device, std::uint64_t array_bytes) const {
    if (array_bytes <= largest_buffers_[device])
        return 1;
    // The rest of a buffer is left for halos, and for cuts that must fall between work-groups.
    const double usable = 0.9 * static_cast<double>(largest_buffers_[device]);
    // No device has memory for this many, so a larger array fails on its first allocations and not here.
    constexpr double most = 64;
    return static_cast<int>(std::clamp(std::ceil(share(device) * static_cast<double>(array_bytes) / usable), 1., most));
}

std::vector<Piece> cut(const Launch& launch, const Shares& shares) {
    refuse_senseless_windows(launch);
    const Interval range = launch.indices.range;
    if (range.empty())
        return {};
    if (std::ranges::count(launch.uses, Access::bare, &ArrayUse::access) != 0)
        return {{{shares.heaviest(), 0}, range}};

    const Guide guide = choose_guide(launch);
    const std::uint64_t bytes = largest_divisible_bytes(launch);
    std::vector<Piece> pieces;
    Index first = range.first;
    for (int device = 0; device < shares.devices(); ++device) {
        const Rows home = shares.home(guide.extent, device, device + 1);
        const int slabs = shares.slabs(device, bytes);
        for (int slab = 0; slab < slabs; ++slab) {
            const Index last = cut_at_row(guide, launch.indices, home.first + home.size() * (slab + 1) / slabs);
            if (last > first)
                pieces.push_back({{device, slab}, {first, last}});
            first = last;
        }
    }
    // An axis of no rows is nobody's home.
    if (pieces.empty())
        pieces.push_back({{shares.heaviest(), 0}, range});
    return pieces;
}

} // namespace clfleet::plan
