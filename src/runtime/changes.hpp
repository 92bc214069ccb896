// What a kernel has changed in an array: found on its device, and applied on another.
//
// A list of changes is host memory with a record for each group of 32 numbers in which any has changed. It holds the
// pieces of a launch in order, and each piece's records in the array's order.
#pragma once

#include "device/pages.hpp"
#include "runtime/home.hpp"

#include <span>
#include <vector>

namespace clfleet::runtime {

/// Watches some elements of one piece's slab. It keeps a copy of them: on the device if that has room to spare,
/// and otherwise on the host.
class ChangeFinder {
public:
    /// Call before the piece is enqueued.
    ChangeFinder(const ArrayState& array, const Piece& piece, const SlabView& slab, Interval window);

    /// Call after it. Waits for the device.
    void count();
    /// The size of the list that holds at least the changes to `elements`.
    [[nodiscard]] std::size_t list_size(Interval elements) const;
    /// Writes that list, as piece number `piece`. The slab must still be as the piece left it.
    void write_list(Interval elements, std::uint32_t piece, std::byte* list);

private:
    [[nodiscard]] Interval blocks_of(Interval elements) const;
    void find(Interval blocks, cl_mem changes, std::uint32_t piece) const;

    const ArrayState* array_;
    device::Device* device_;
    std::size_t device_number_;
    SlabView slab_;
    Interval window_;
    /// The copy or, if that is on the host, a slice of it.
    device::Buffer before_;
    device::Pages before_on_host_;
    /// For each block and for the end, the number of records before it.
    std::vector<Index> starts_;
    device::Buffer device_starts_;
};

using ChangeLists = std::span<const std::span<const std::byte>>;

/// Applies what the lists hold for `part`, in order.
void apply_changes(const ArrayState& array, const HomePart& part, ChangeLists lists);
/// After that: whether a later change has undone an earlier one. Waits for the device.
[[nodiscard]] bool has_undone_changes(const ArrayState& array, const HomePart& part, ChangeLists lists);

} // namespace clfleet::runtime
