#pragma once

#include <clfleet/shape.hpp>

#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace clfleet {

/// What a launch does inside a window; see <clfleet/use.hpp>.
enum class Access : std::uint8_t { in, out, inout, reduce, scatter, bare };

/// Which rows of an array the index `i` of a launch's split dimension touches, global offset included.
/// Build one from `own`, `per_group`, `halo`, `all` or `window`.
struct Window {
    enum class Kind : std::uint8_t { each_index, each_group, all, custom };
    using Function = std::function<std::vector<Rows>(Index first, Index last)>;

    Kind kind = Kind::each_index;
    /// Rows for each index or work-group.
    Index rows = 1;
    /// Further rows on both sides.
    Index radius = 0;
    bool wraps = false;
    Index offset = 0;
    /// The axis whose indices count as rows.
    int axis = 0;
    std::shared_ptr<const Function> function = {};

    /// This window, moved by `distance` rows.
    [[nodiscard]] Window shift(Index distance) const {
        Window moved = *this;
        moved.offset += distance;
        return moved;
    }
    /// This window on another axis: columns, or the long axis of a structure of arrays.
    [[nodiscard]] Window along(int other_axis) const {
        Window turned = *this;
        turned.axis = other_axis;
        return turned;
    }
    /// This window with `more` rows on both sides, as in `own(4).widen(1)`.
    [[nodiscard]] Window widen(Index more) const {
        Window wider = *this;
        wider.radius += more;
        return wider;
    }
};

struct OwnWindow : Window {
    [[nodiscard]] Window operator()(Index rows_for_each_index) const { return {.rows = rows_for_each_index}; }
};
struct Periodic {};

/// Row `i`; `own(k)` is `k` rows for each index. Rows past the array's end are clipped.
inline const OwnWindow own{};
/// Any row.
inline const Window all{.kind = Window::Kind::all};
inline constexpr Periodic periodic{};

/// `rows` rows for each work-group, counted as get_group_id does.
inline Window per_group(Index rows = 1) {
    return {.kind = Window::Kind::each_group, .rows = rows};
}
/// Rows `i - radius` to `i + radius`.
inline Window halo(Index radius) {
    return {.radius = radius};
}
/// The same, wrapping round the array's ends.
inline Window halo(Index radius, Periodic) {
    return {.radius = radius, .wraps = true};
}
/// The rows that `rows_of(first, last)` returns for the indices [first, last). It runs at every launch, on every rank,
/// and must give the same answers on all.
inline Window window(Window::Function rows_of) {
    return {.kind = Window::Kind::custom, .function = std::make_shared<const Window::Function>(std::move(rows_of))};
}

} // namespace clfleet
