#include "stencil/tiling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace clfleet::stencil {
namespace {

constexpr int warp = 32;

/// How long a compute unit takes for one plane of each of `groups` work-groups.
double crowd_duration(const Tiling& tiling, Index groups) {
    const auto together = [&](Index count) {
        if (tiling.form == Form::strips || count == 0)
            return static_cast<double>(count);
        // Each of the four schedulers needs a few warps to hide latencies.
        const double warps = static_cast<double>(divide_up(tiling.items, warp));
        return static_cast<double>(divide_up(count * divide_up(tiling.items, warp), 4) + 1) * 4 / warps;
    };
    const int resident = tiling.resident_groups();
    const Index waves = groups / resident;
    // Groups at the grid's edges are slower, and the last wave waits for them.
    const double straggling = tiling.form == Form::strips ? 0.3 : tiling.items <= warp ? 1 : 0.5;
    return static_cast<double>(waves) * together(resident) + together(groups % resident) +
           straggling * together(std::min<Index>(groups, resident));
}

void cut_across(const Problem& problem, const Tiling& tiling, Axis axis, Index extent, int steps, Layout& layout) {
    const Index size = axis == X ? tiling.width() : tiling.height();
    const Index reach = problem.rule.reach[axis];
    if (tiling.marches()) {
        const Margins edge = margins(problem, tiling, axis);
        const Index span = size - 2 * edge.between_tiles;
        const Index spared = 2 * edge.between_tiles - edge.first - edge.last;
        layout.span[axis] = span;
        layout.tiles[axis] = span > 0 ? divide_up(std::max<Index>(extent - spared, 1), span) : 0;
    } else if (axis != problem.cut() && problem.boundary[axis] != Boundary::periodic && extent + 2 * reach <= size) {
        layout.span[axis] = extent;
    } else {
        const Index most = size - 2 * reach * steps;
        layout.tiles[axis] = most > 0 ? divide_up(extent, most) : 0;
        layout.span[axis] = most > 0 ? divide_up(extent, layout.tiles[axis]) : 0;
    }
}

/// Cuts Z into the chunks that finish soonest: short ones fill the device, but each repeats its neighbours' halo.
void cut_along(const Problem& problem, const Tiling& tiling, const Target& target, Index planes, int steps,
               Layout& layout) {
    const Index across = layout.tiles[X] * layout.tiles[Y];
    const Index reach = problem.rule.reach[Z];
    const Index warm_up = (tiling.marches() ? 2 * tiling.steps * reach + 2 : (steps + 1) * reach + 1);
    const int resident = tiling.resident_groups();
    const auto consider = [&](Index groups_per_unit) {
        const Index chunk = divide_up(planes, std::max<Index>(groups_per_unit * target.compute_units / across, 1));
        const Index chunks = divide_up(planes, chunk);
        const double duration = crowd_duration(tiling, divide_up(across * chunks, target.compute_units)) *
                                static_cast<double>(divide_up(chunk + warm_up, tiling.unroll) * tiling.unroll);
        if (layout.groups == 0 || duration < layout.duration) {
            layout.span[Z] = chunk;
            layout.tiles[Z] = chunks;
            layout.groups = across * chunks;
            layout.duration = duration;
        }
    };
    if (tiling.crowd > 0)
        return consider(tiling.crowd);
    constexpr int most_waves = 32;
    for (int groups = 1; groups <= most_waves * resident; groups += groups < resident ? 1 : resident)
        consider(groups);
}

Layout lay_out_direct(const Problem& problem, const Tiling& tiling, const Target& target, Index slices) {
    const Index word = std::gcd(widest_word(problem, tiling), problem.extent[X]);
    const Index words = problem.axes == 1 ? slices : problem.extent[X] / word;
    const Index lanes = problem.axes == 1 ? tiling.items : std::min<Index>({words, warp, tiling.items});
    const Index rows = problem.axes == 1 ? 1 : divide_up(slices, tiling.unroll) * problem.extent[Y];
    Layout layout{.span = {tiling.unroll, tiling.items / lanes, lanes * word}};
    layout.tiles[X] = divide_up(words, lanes);
    layout.groups = layout.tiles[X] * divide_up(rows, layout.span[Y]);
    layout.duration = crowd_duration(tiling, divide_up(layout.groups, target.compute_units)) * tiling.unroll;
    return layout;
}

} // namespace

int Tiling::resident_groups() const {
    // Each quarter of a GPU's unit has 512 registers a lane.
    return form == Form::strips ? 1 : 4 * (512 / registers) / static_cast<int>(divide_up(items, warp));
}

std::string Tiling::text() const {
    if (form == Form::direct)
        return "1 step a pass, straight from memory";
    const char* where = form == Form::strips     ? "the cache"
                        : form == Form::shuffles ? "registers, with shuffles"
                                                 : "registers and local memory";
    return fmt::format("{} step{} a pass, tiles of {}{} in {}", steps, steps == 1 ? "" : "s",
                       height() > 1 ? fmt::format("{} x ", height()) : "", width(), where);
}

Margins margins(const Problem& problem, const Tiling& tiling, Axis axis) {
    // Two tiles that each write part of one 32-byte sector of memory make the device read it first, which can halve
    // the speed. So tiles meet at multiples of 8 floats.
    const int word = axis == X ? widest_word(problem, tiling) : 1;
    const int unit = axis == X ? std::max(word, problem.widest_cell() == 8 ? 2 : 4) : 1;
    const int between = static_cast<int>(divide_up(tiling.steps * problem.rule.reach[axis], unit)) * unit;
    if (axis == problem.cut() || problem.boundary[axis] != Boundary::fixed)
        return {between, between, between};
    return {between, axis == X ? between % (2 * unit) : 0, 0};
}

bool stages_results(const Problem& problem, const Tiling& tiling) {
    return tiling.form == Form::shuffles && problem.extent[X] % 2 == 1;
}

int strip_planes(const Problem& problem, const Tiling& tiling) {
    const int live = (tiling.steps + 1) * problem.rule.reach[Z] + tiling.unroll;
    return problem.axes == 2 ? 3 * live : live;
}

int widest_word(const Problem& problem, const Tiling& tiling) {
    return tiling.form == Form::strips ? 1 : std::min(tiling.cells_x, 16 / problem.widest_cell());
}

Layout lay_out(const Problem& problem, const Tiling& tiling, const Target& target, Index slices, int steps) {
    if (tiling.form == Form::direct)
        return lay_out_direct(problem, tiling, target, slices);
    Layout layout;
    cut_across(problem, tiling, X, problem.axes == 1 ? slices : problem.extent[X], steps, layout);
    cut_across(problem, tiling, Y, problem.extent[Y], steps, layout);
    if (layout.tiles[X] > 0 && layout.tiles[Y] > 0)
        cut_along(problem, tiling, target, problem.axes == 1 ? 1 : slices, steps, layout);
    return layout;
}

} // namespace clfleet::stencil
