// Cuts a stream's range into chunks. Pure: no device is asked, and every rank gets the same answers.
#pragma once

#include "stream/flow.hpp"

namespace clfleet::stream {

/// What the fleet would like of a chunk.
struct ChunkWishes {
    /// Bytes of the largest array's part.
    std::uint64_t bytes = 0;
    /// The most for all arrays' buffers together.
    std::uint64_t budget = 0;
    /// The fewest chunks that keep the devices busy.
    Index count = 1;
};

/// Indices for a chunk: more than wished where halos would be most of it or a GPU would have too few work-items.
Index choose_chunk(const runtime::Task& task, std::span<const Flow> flows, const ChunkWishes& wishes);

class Chunks {
public:
    /// What one array needs.
    struct Demand {
        /// The most elements that a chunk touches, and the most from its first to its last.
        Index touched = 0;
        Index spanned = 0;
        /// By all chunks together.
        plan::Region written;
    };

    /// Rounds `length` up to whole work-groups. Throws Error if two chunks would write one element.
    Chunks(const runtime::Task& task, std::span<const Flow> flows, Index length);

    [[nodiscard]] Index count() const { return count_; }
    [[nodiscard]] Index length() const { return length_; }
    [[nodiscard]] Interval operator[](Index number) const {
        return intersect({range_.first + number * length_, range_.first + (number + 1) * length_}, range_);
    }
    /// The number of the chunk that holds this index.
    [[nodiscard]] Index holding(Index index) const { return (index - range_.first) / length_; }
    /// Of a chunked flow, by its position.
    [[nodiscard]] const Demand& demand(std::size_t flow) const { return demands_[flow]; }

private:
    Interval range_;
    Index length_;
    Index count_;
    std::vector<Demand> demands_;
};

} // namespace clfleet::stream
