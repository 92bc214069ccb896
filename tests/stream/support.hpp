#pragma once

#include "kernel/support.hpp"

#include <clfleet/stream.hpp>

namespace clfleet::test {

inline constexpr std::string_view stream_kernels =
#include "kernels.cl.inc"
    ;

inline Kernel kernel_named(std::string_view name) {
    static const Program program = fleet().compile(stream_kernels);
    return program.kernel(name);
}

/// Without a pattern, and the same on every rank.
inline std::vector<int> noise(Index count, unsigned seed) {
    std::vector<int> values(count);
    for (int& value : values)
        value = static_cast<int>((seed = seed * 1664525 + 1013904223) >> 12);
    return values;
}

/// What the kernel `blur` makes of `b`.
inline std::vector<int> blurred(const std::vector<int>& a, std::vector<int> b, Index width) {
    for (Index i = width; i < std::ssize(a) - width; ++i)
        if (i % width != 0 && i % width != width - 1)
            b[i] = a[i - 1] + a[i + 1] + a[i - width] + a[i + width];
    return b;
}

inline std::vector<int> added(std::vector<int> a, const std::vector<int>& b) {
    for (std::size_t i = 0; i < a.size(); ++i)
        a[i] += b[i];
    return a;
}

} // namespace clfleet::test
