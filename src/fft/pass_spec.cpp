#include "fft/pass_spec.hpp"

#include <algorithm>
#include <numeric>

namespace clfleet::fourier {

Index PassSpec::lines() const {
    return std::reduce(extents.begin(), extents.end(), Index{1}, std::multiplies<>());
}

Index PassSpec::start_of(Index line, const Side& side) const {
    Index start = 0;
    for (std::size_t axis = extents.size(); axis-- > 0; line /= extents[axis])
        start += line % extents[axis] * side.strides[axis];
    return start;
}

Index PassSpec::reach(const Side& side, Index count) const {
    Index furthest = (line_length(side) - 1) * side.step;
    Index last = count - 1;
    for (std::size_t axis = extents.size(); axis-- > 0; last /= extents[axis])
        furthest += std::min(last, extents[axis] - 1) * side.strides[axis];
    return furthest + 1;
}

void PassSpec::add_axis(Index extent, Index from_stride, Index to_stride) {
    if (extent == 1)
        return;
    if (extents.empty() || from.strides.back() != extent * from_stride || to.strides.back() != extent * to_stride) {
        extents.push_back(1);
        from.strides.emplace_back();
        to.strides.emplace_back();
    }
    extents.back() *= extent;
    from.strides.back() = from_stride;
    to.strides.back() = to_stride;
}

} // namespace clfleet::fourier
