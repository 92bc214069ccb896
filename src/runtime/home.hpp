#pragma once

#include "runtime/array_state.hpp"

#include <utility>
#include <vector>

namespace clfleet::runtime {

/// Consecutive elements of an array at their home on this rank.
struct HomePart {
    device::Device* device;
    std::size_t device_number;
    Rows rows;
    Interval elements;
    SlabView slab;
};

/// Brings the rows that hold `elements` to their homes and returns this rank's parts of `elements`, ascending. They
/// last until the array's next task. With Access::in, other copies stay valid. `name` is the user's call. Collective.
std::vector<HomePart> bring_home(const AnyArray& array, Interval elements, Access access, std::string_view name);
/// The same for the whole array.
std::vector<HomePart> bring_home(const AnyArray& array, Access access, std::string_view name);

/// The parts that `bring_home` returns on each rank. Local.
std::vector<std::pair<Rank, Interval>> all_home_parts(const AnyArray& array, Interval elements);

/// The flat elements of some rows.
Interval elements_of(const AnyArray& array, Rows rows);

/// The array's elements that are at home on a rank. Local.
Interval home_elements(const AnyArray& array, Rank rank);
Rows home_rows(const AnyArray& array, Rank rank);

} // namespace clfleet::runtime
