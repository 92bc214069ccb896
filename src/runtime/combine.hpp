#pragma once

#include <clfleet/array.hpp>

#include <span>
#include <string>
#include <vector>

namespace clfleet::runtime {

/// A sum, minimum or maximum of one element type, lane by lane, on the host and for kernels.
class Combiner {
public:
    /// Throws Error if the type has no such reduction.
    Combiner(ElementType type, Reduction how);

    /// One element.
    [[nodiscard]] std::vector<std::byte> identity() const;
    /// `into[i] = into[i] op other[i]` over two arrays of one size.
    void operator()(std::span<std::byte> into, std::span<const std::byte> other) const;
    /// Combines an array's elements in pairs until the first holds the result, so that rounding errors grow slowly.
    void fold(std::span<std::byte> elements) const;

    /// Defines LANE, IDENTITY and COMBINE for reduce.cl.
    [[nodiscard]] std::string kernel_options() const;

private:
    ElementType type_;
    Reduction how_;
};

/// The type as arithmetic takes it: a bool counts as a uchar.
ElementType as_numbers(ElementType type);

} // namespace clfleet::runtime
