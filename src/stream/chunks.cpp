#include "stream/chunks.hpp"

#include "runtime/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace clfleet::stream {
namespace {

/// Enough to occupy the largest GPUs.
constexpr Index ample_items = 1 << 17;

/// A chunk's bytes.
struct Weight {
    double largest = 0;
    double moved = 0;
    double buffers = 0;
};

/// Of a chunk away from the range's ends, where windows are neither clipped nor wrapped.
Weight weigh(const runtime::Task& task, std::span<const Flow> flows, Index length) {
    const plan::Indices& indices = task.indices;
    const Index margin = std::max<Index>(indices.range.size() - length, 0) / 2;
    const Index first = indices.range.first + round_down(margin, indices.granule);
    Weight weight;
    for (const Flow& flow : flows) {
        if (flow.role != Flow::Role::chunked)
            continue;
        const plan::Region touched = flow.footprint(task, intersect({first, first + length}, indices.range)).touched;
        const auto bytes = static_cast<double>(flow.storage->bytes(touched.size()));
        weight.largest = std::max(weight.largest, bytes);
        weight.moved += bytes;
        weight.buffers += static_cast<double>(flow.storage->bytes(touched.bounds().size()));
    }
    return weight;
}

} // namespace

Index choose_chunk(const runtime::Task& task, std::span<const Flow> flows, const ChunkWishes& wishes) {
    const Index granule = task.indices.granule;
    const Index size = task.indices.range.size();
    const auto budget = static_cast<double>(wishes.budget);
    const auto at = [&](Index length) { return weigh(task, flows, length); };
    if (const Weight whole = at(size); wishes.count == 1 && whole.largest <= wishes.bytes && whole.buffers <= budget)
        return size;

    // Powers of two suit any work-group size that a device may choose.
    Index length =
        granule *
        static_cast<Index>(std::bit_floor<std::uint64_t>(std::max<Index>(divide_up(size, granule) / wishes.count, 1)));
    for (Weight now = at(length); length > granule;) {
        const Weight half = at(length / 2);
        const bool is_lean = half.moved <= 0.55 * now.moved;
        const bool is_ample = length / 2 >= ample_items / std::max<Index>(task.items_per_index, 1);
        const bool is_too_large = now.buffers > budget && half.buffers < 0.75 * now.buffers;
        if (!is_too_large && !(is_lean && is_ample && now.largest > 1.25 * static_cast<double>(wishes.bytes)))
            break;
        length /= 2;
        now = half;
    }
    return length;
}

Chunks::Chunks(const runtime::Task& task, std::span<const Flow> flows, Index length)
    : range_(task.indices.range),
      length_(round_up(std::max<Index>(std::min(length, range_.size()), 1), task.indices.granule)),
      count_(task.items_per_index == 0 ? 0 : divide_up(range_.size(), length_)), demands_(flows.size()) {
    for (std::size_t i = 0; i < flows.size(); ++i) {
        Demand& demand = demands_[i];
        for (Index number = 0; number < count_ && flows[i].role == Flow::Role::chunked; ++number) {
            const Footprint footprint = flows[i].footprint(task, (*this)[number]);
            demand.touched = std::max(demand.touched, footprint.touched.size());
            demand.spanned = std::max(demand.spanned, footprint.touched.bounds().size());
            if (const plan::Region twice = demand.written & footprint.written; !twice.empty()) {
                const std::size_t use = flows[i].uses.back();
                throw Error(fmt::format("{}: two chunks would both write row {}. Narrow the window that is written, as "
                                        "in inout(a, halo(1), own), or use reduce.",
                                        runtime::name_of_use(task, use),
                                        twice.bounds().first / task.uses[use].array.shape().row_size()));
            }
            demand.written = demand.written | footprint.written;
        }
    }
}

} // namespace clfleet::stream
