#pragma once

#include "plan/arithmetic.hpp"
#include "plan/region.hpp"

#include <clfleet/window.hpp>

namespace clfleet::plan {

/// A launch's indices along its split dimension.
struct Indices {
    /// Global offset included.
    Interval range;
    /// The work-group's extent.
    Index group = 1;
    /// Cuts fall on multiples of this from `range.first`: `group`, or 1 if the kernel cannot tell where groups lie.
    Index granule = 1;
};

/// What some indices do to one array.
struct Footprint {
    /// Read or written.
    Region touched;
    Region written;
};

/// Whether the window moves along with the index: `own`, `halo` and `per_group`.
inline bool follows_index(const Window& window) {
    return window.kind == Window::Kind::each_index || window.kind == Window::Kind::each_group;
}

/// For a window that follows the index: the index whose own rows start nearest to `row`.
Index index_at_row(const Window& window, const Indices& launch, Index row);

/// Why the window makes no sense for this array and launch; empty if it does.
std::string objection_to(const Window& window, const Shape& shape, const Indices& launch);

/// The indices along `window.axis` that `part` of the launch touches, clipped to the array.
Region rows_touched(const Window& window, const Shape& shape, const Indices& launch, Interval part);

/// The flat elements of those rows.
Region elements_touched(const Window& window, const Shape& shape, const Indices& launch, Interval part);

} // namespace clfleet::plan
