#pragma once

#include <clfleet/array.hpp>
#include <clfleet/window.hpp>

#include <concepts>
#include <utility>

namespace clfleet {

class HostArray;

/// What a launch or a stream does to one array. Build one with the functions below.
template <class Handle>
struct UseOf {
    Handle array;
    Access access = Access::bare;
    /// Everything touched: the declared reads of `in` and `inout`, otherwise the same as `writes`.
    Window reads = all;
    /// Meaningless for `in`.
    Window writes = all;
    Reduction reduction = Reduction::sum;
};

using Use = UseOf<AnyArray>;
using HostUse = UseOf<HostArray>;

/// An Array, or for a Stream whatever makes a HostArray: a std::vector, say, or `{values, shape}`.
template <class A>
concept Usable = std::convertible_to<A, AnyArray> || std::convertible_to<A, HostArray>;

template <Usable A>
using UseFor = std::conditional_t<std::convertible_to<A, AnyArray>, Use, HostUse>;

inline constexpr Reduction sum = Reduction::sum;
inline constexpr Reduction minimum = Reduction::minimum;
inline constexpr Reduction maximum = Reduction::maximum;

template <Usable A = HostArray>
UseFor<A> in(A&& array, const Window& reads) {
    return {std::forward<A>(array), Access::in, reads, reads};
}

/// Elements that the kernel leaves unwritten keep their values. In a Stream it must not read them: that is `inout`.
template <Usable A = HostArray>
UseFor<A> out(A&& array, const Window& writes) {
    return {std::forward<A>(array), Access::out, writes, writes};
}

template <Usable A = HostArray>
UseFor<A> inout(A&& array, const Window& reads, const Window& writes) {
    return {std::forward<A>(array), Access::inout, reads, writes};
}

template <Usable A = HostArray>
UseFor<A> inout(A&& array, const Window& both) {
    return inout(std::forward<A>(array), both, both);
}

/// Each device works on a copy that starts at the identity; the copies and the old contents are combined in a fixed
/// order.
template <Usable A = HostArray>
UseFor<A> reduce(A&& array, Reduction how) {
    return {std::forward<A>(array), Access::reduce, all, all, how};
}

/// Plain writes anywhere in `writes`. Changed elements are merged; where pieces collide, the last one wins.
inline Use scatter(const AnyArray& array, const Window& writes) {
    return {array, Access::scatter, writes, writes};
}

} // namespace clfleet
