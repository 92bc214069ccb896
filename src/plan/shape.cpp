#include <clfleet/error.hpp>
#include <clfleet/shape.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace clfleet {

Shape::Shape(std::span<const Index> extents) : axes_(static_cast<int>(extents.size())) {
    if (extents.size() > max_axes)
        throw Error(fmt::format("an array has at most {} axes, not {}. Merge some.", max_axes, extents.size()));
    std::ranges::copy(extents, extents_.begin());
    // Leaves room to multiply any index by an element's size.
    Index room = Index{1} << 56;
    for (const Index extent : extents) {
        if (extent < 0)
            throw Error(fmt::format("the shape {} has a negative extent.", text()));
        room /= std::max<Index>(extent, 1);
    }
    if (room == 0)
        throw Error(fmt::format("the shape {} has more than 2^56 elements.", text()));
}

std::string Shape::text() const {
    return fmt::format("({}{})", fmt::join(extents(), ", "), axes_ == 1 ? "," : "");
}

} // namespace clfleet
