#pragma once

#include "plan/launch.hpp"

#include <span>
#include <vector>

namespace clfleet::plan {

/// What one place has of an array.
struct Holding {
    Place place;
    /// Last written here; others fetch it from here.
    Region owned;
    /// Up to date here: `owned`, and copies.
    Region valid;

    bool operator==(const Holding&) const = default;
};

/// Ascending in places. Elements that nobody owns have never been written: every place can make their value itself.
using Holdings = std::vector<Holding>;

struct Transfer {
    std::size_t array = 0;
    Place from;
    Place to;
    Region elements;

    bool operator==(const Transfer&) const = default;
};

struct LocalPiece : Piece {
    /// The indices that can run while the transfers are under way; may be none.
    Interval interior;
    /// For each array, from the first element touched to the last.
    std::vector<Interval> spans;
};

/// One rank's part in a launch.
struct Plan {
    std::vector<LocalPiece> pieces;
    /// Those from or to this rank's devices. Any two ranks list the ones between them in the same order.
    std::vector<Transfer> transfers;
    /// For each array; the same on all ranks.
    std::vector<Holdings> after;
};

/// Plans the launch for the rank that has `local_devices`, given the holdings of each array. Elements that a piece
/// may write are fetched too, since those that it skips keep their values. Arrays that are reduced are left alone, and
/// those scattered over by several pieces count as read: merging them is the caller's business.
/// Throws Refusal, on all ranks alike, if the writes of two pieces overlap.
Plan plan_launch(const Launch& launch, std::span<const Piece> pieces, std::span<const Holdings* const> before,
                 Interval local_devices);

} // namespace clfleet::plan
