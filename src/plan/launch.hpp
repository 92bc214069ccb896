#pragma once

#include "plan/windows.hpp"

#include <clfleet/error.hpp>

#include <compare>
#include <vector>

namespace clfleet::plan {

/// What a launch does to one array.
struct ArrayUse {
    /// Numbers the launch's distinct arrays from 0: one array passed twice has one number.
    std::size_t array = 0;
    Shape shape;
    std::size_t element_size = 1;
    Access access = Access::in;
    Window reads;
    Window writes;
};

struct Launch {
    Indices indices;
    std::vector<ArrayUse> uses;
    /// If set, the launch is cut as usual but writes nothing: it only fetches all that it touches.
    bool rehearsal = false;
};

/// Where one buffer of an array lies. A device has several slabs only for arrays too large for one.
struct Place {
    int device = 0;
    int slab = 0;

    auto operator<=>(const Place&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

struct Piece {
    Place place;
    Interval indices;

    bool operator==(const Piece&) const = default;
};

/// A use that cannot be honoured. The message reads on from the argument's name.
class Refusal : public Error {
public:
    Refusal(std::size_t refused_use, const std::string& reason) : Error(reason), use(refused_use) {}

    std::size_t use;
};

} // namespace clfleet::plan
