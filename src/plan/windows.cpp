#include "plan/windows.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::plan {
namespace {

/// The part's own rows, before the window's shift and halo.
Rows own_rows(const Window& window, const Indices& launch, Interval part) {
    if (window.kind == Window::Kind::each_group)
        part = {(part.first - launch.range.first) / launch.group,
                divide_up(part.last - launch.range.first, launch.group)};
    return {part.first * window.rows, part.last * window.rows};
}

Region shifted_and_widened(const Window& window, Rows rows, Index extent) {
    const Rows whole{0, extent};
    if (window.wraps)
        rows = intersect(rows, whole);
    if (rows.empty())
        return {};
    rows = {rows.first + window.offset - window.radius, rows.last + window.offset + window.radius};
    if (!window.wraps)
        return intersect(rows, whole);
    const Index first = (rows.first % extent + extent) % extent;
    Region wrapped = intersect({0, first + rows.size() - extent}, whole);
    wrapped.append(intersect({first, first + rows.size()}, whole));
    return wrapped;
}

Region union_of(std::vector<Rows> intervals) {
    std::ranges::sort(intervals, {}, &Rows::first);
    Region rows;
    for (const Rows each : intervals)
        rows.append(each);
    return rows;
}

} // namespace

Index index_at_row(const Window& window, const Indices& launch, Index row) {
    const Index units = (row - window.offset + window.rows / 2) / window.rows;
    return window.kind == Window::Kind::each_group ? launch.range.first + units * launch.group : units;
}

std::string objection_to(const Window& window, const Shape& shape, const Indices& launch) {
    constexpr Index limit = Index{1} << 58;
    if (window.axis < 0 || window.axis >= std::max(shape.axes(), 1))
        return fmt::format("its window lies along axis {}, which the shape {} lacks.", window.axis, shape.text());
    if (window.rows < 1 || window.radius < 0)
        return "its window needs at least 1 row for each index, and a halo of 0 or more.";
    if (launch.range.last > limit / window.rows || window.radius > limit || window.offset > limit ||
        window.offset < -limit)
        return "its window reaches past row 2^58.";
    // A shift by the whole axis is meant to leave it for all indices but the first, which reach its far end.
    if (!follows_index(window) || launch.range.empty() || (window.offset > 0 && window.offset == shape[window.axis]))
        return {};
    const Index last_group = std::max(launch.range.last - launch.group, launch.range.first);
    const Index first_row = own_rows(window, launch, {last_group, launch.range.last}).first;
    if (first_row + (window.wraps ? 0 : window.offset - window.radius) < shape[window.axis])
        return {};
    return fmt::format("the range runs to index {}, a whole work-group past the {} rows of the shape {}. If indices "
                       "count elements, reshape the array to one axis; if they count columns, use along(1).",
                       launch.range.last - 1, shape[window.axis], shape.text());
}

Region rows_touched(const Window& window, const Shape& shape, const Indices& launch, Interval part) {
    const Index extent = shape[window.axis];
    if (part.empty())
        return {};
    if (window.kind == Window::Kind::all)
        return Rows{0, extent};
    if (follows_index(window))
        return shifted_and_widened(window, own_rows(window, launch, part), extent);
    std::vector<Rows> touched;
    for (const Rows rows : (*window.function)(part.first, part.last))
        shifted_and_widened(window, rows, extent).for_each([&](Rows each) { touched.push_back(each); });
    return union_of(std::move(touched));
}

Region elements_touched(const Window& window, const Shape& shape, const Indices& launch, Interval part) {
    const Region rows = rows_touched(window, shape, launch, part);
    if (rows.empty() || shape.size() == 0)
        return {};
    const Index stride = shape.stride(window.axis);
    const Index period = stride * shape[window.axis];
    const Index repeats = window.axis == 0 ? 1 : shape.size() / period;
    if (const Rows bounds = rows.bounds(); rows.is_interval())
        return Region(Run{bounds.first * stride, bounds.size() * stride, period, repeats});
    Region elements;
    for (Index start = 0; start < shape.size(); start += period)
        rows.for_each([&](Rows each) { elements.append({start + each.first * stride, start + each.last * stride}); });
    return elements;
}

} // namespace clfleet::plan
