#pragma once

#include <clfleet/array.hpp>
#include <clfleet/window.hpp>

namespace clfleet {

/// What a launch does to one array. Build one with the functions below.
struct Use {
    AnyArray array;
    Access access = Access::bare;
    /// Everything touched: the declared reads of `in` and `inout`, otherwise the same as `writes`.
    Window reads = all;
    /// Meaningless for `in`.
    Window writes = all;
    Reduction reduction = Reduction::sum;
};

inline constexpr Reduction sum = Reduction::sum;
inline constexpr Reduction minimum = Reduction::minimum;
inline constexpr Reduction maximum = Reduction::maximum;

inline Use in(const AnyArray& array, const Window& reads) {
    return {array, Access::in, reads, reads};
}
/// Elements that the kernel leaves unwritten keep their values.
inline Use out(const AnyArray& array, const Window& writes) {
    return {array, Access::out, writes, writes};
}
inline Use inout(const AnyArray& array, const Window& reads, const Window& writes) {
    return {array, Access::inout, reads, writes};
}
inline Use inout(const AnyArray& array, const Window& both) {
    return inout(array, both, both);
}
/// Each device works on a copy that starts at the identity; the copies and the old contents are combined in a fixed
/// order.
inline Use reduce(const AnyArray& array, Reduction how) {
    return {array, Access::reduce, all, all, how};
}
/// Plain writes anywhere in `writes`. Changed elements are merged; where pieces collide, the last one wins.
inline Use scatter(const AnyArray& array, const Window& writes) {
    return {array, Access::scatter, writes, writes};
}

} // namespace clfleet
