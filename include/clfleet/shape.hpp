#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace clfleet {

using Index = std::int64_t;
using Rank = int;

/// The half-open range [first, last) of rows, elements or work-item indices.
struct Interval {
    Index first = 0;
    Index last = 0;

    [[nodiscard]] constexpr Index size() const { return last > first ? last - first : 0; }
    [[nodiscard]] constexpr bool empty() const { return last <= first; }
    [[nodiscard]] constexpr bool contains(Interval other) const {
        return other.empty() || (first <= other.first && other.last <= last);
    }
    bool operator==(const Interval&) const = default;
};
using Rows = Interval;

/// The common part; empty if there is none.
constexpr Interval intersect(Interval a, Interval b) {
    return {a.first > b.first ? a.first : b.first, a.last < b.last ? a.last : b.last};
}

/// The smallest interval that holds both.
constexpr Interval hull(Interval a, Interval b) {
    if (a.empty() || b.empty())
        return a.empty() ? b : a;
    return {a.first < b.first ? a.first : b.first, a.last > b.last ? a.last : b.last};
}

/// The extents of a row-major array, slowest axis first as in NumPy. No axes at all is one element.
class Shape {
public:
    static constexpr int max_axes = 5;

    Shape() = default;
    /// Throws Error for a negative extent, more than `max_axes`, or more than 2^56 elements.
    explicit Shape(std::span<const Index> extents);
    template <std::integral... Extents>
    Shape(Extents... extents) : Shape(std::array<Index, sizeof...(Extents)>{static_cast<Index>(extents)...}) {}

    [[nodiscard]] int axes() const { return axes_; }
    [[nodiscard]] std::span<const Index> extents() const { return {extents_.data(), static_cast<std::size_t>(axes_)}; }
    /// 1 for an axis that the shape lacks.
    [[nodiscard]] Index operator[](int axis) const { return axis < axes_ ? extents_[axis] : 1; }
    [[nodiscard]] Index size() const { return rows() * row_size(); }
    [[nodiscard]] Index rows() const { return (*this)[0]; }
    [[nodiscard]] Index row_size() const { return stride(0); }
    /// Elements from one index of `axis` to the next.
    [[nodiscard]] Index stride(int axis) const {
        Index elements = 1;
        for (int faster = axis + 1; faster < axes_; ++faster)
            elements *= extents_[faster];
        return elements;
    }
    /// As NumPy prints it: "(3, 4)", "(5,)".
    [[nodiscard]] std::string text() const;

    bool operator==(const Shape&) const = default;

private:
    std::array<Index, max_axes> extents_{};
    int axes_ = 0;
};

} // namespace clfleet
