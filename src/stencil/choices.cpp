#include "stencil/choices.hpp"

#include "stencil/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clfleet::stencil {
namespace {

/// What one compute unit of a typical device does in a second. Only the ratios matter much.
struct Speeds {
    double operations;
    double bytes;
    double launch_seconds;
};
constexpr Speeds gpu_speeds{128 * 2.4e9, 22e9, 5e-6};
/// Its operations are on vectors.
constexpr Speeds cpu_speeds{4e9, 6e9, 20e-6};

/// A compute unit's share of what a GPU's cache can keep for rereading.
constexpr Index cache_bytes_each = 128 << 10;

/// Predicts the time of a step from the operations and the memory traffic of a pass.
class Model {
public:
    Model(const Problem& problem, const Target& target, Index slices)
        : problem_(problem), target_(target), slices_(slices), speeds_(target.cpu ? cpu_speeds : gpu_speeds) {}

    /// `operations` is for one cell of the tile in one pass.
    void consider(const Tiling& tiling, double operations) {
        const Layout layout = lay_out(problem_, tiling, target_, slices_, tiling.steps);
        if (layout.groups == 0)
            return;
        const auto used = [&](Axis axis, Index size) {
            const Index halo = 2 * Index{tiling.steps} * problem_.rule.reach[axis];
            return tiling.form == Form::strips ? std::min(size, layout.span[axis] + halo) : size;
        };
        const auto tile = static_cast<double>(used(X, tiling.width()) * used(Y, tiling.height()));
        const double computing = layout.duration * tile * operations / speeds_.operations;

        const auto cells = static_cast<double>(slices_ * problem_.slice_size());
        const double bytes = cells * (read_bytes(tiling, layout, tile) + written_bytes(tiling));
        const double moving = bytes / (speeds_.bytes * target_.compute_units);

        // The two overlap, though not perfectly.
        const double seconds = std::cbrt(std::pow(computing, 3) + std::pow(moving, 3)) + speeds_.launch_seconds;
        choices_.push_back({tiling, seconds / tiling.steps});
    }

    /// The best, and those close enough behind that the model may be wrong about the order.
    std::vector<Choice> shortlist() {
        std::stable_sort(choices_.begin(), choices_.end(),
                         [](const Choice& a, const Choice& b) { return a.seconds < b.seconds; });
        std::vector<Choice> best;
        for (const Choice& choice : choices_) {
            const auto alike = [&](const Choice& other) { return other.tiling.steps == choice.tiling.steps; };
            if (best.size() < most_choices && choice.seconds < 1.5 * choices_.front().seconds &&
                std::count_if(best.begin(), best.end(), alike) < 3)
                best.push_back(choice);
        }
        return best;
    }

private:
    /// For each cell of the grid. The planes before and after a chunk are read again, and so are the sides of a tile,
    /// except where neighbouring tiles are small enough to find them in a GPU's cache.
    [[nodiscard]] double read_bytes(const Tiling& tiling, const Layout& layout, double tile) const {
        // Memory comes in lines, so a GPU's rows are in effect a little wider.
        const double lines = tiling.marches() ? 1 + 48.0 / (tiling.width() * problem_.widest_cell()) : 1;
        const double sides = lines * tile * static_cast<double>(layout.tiles[X] * layout.tiles[Y]) /
                             static_cast<double>(problem_.axes == 1 ? slices_ : problem_.slice_size());
        const double missed = tiling.form == Form::direct ? 0 : target_.cpu ? 1 : problem_.axes == 3 ? 0.5 : 0.3;
        const double ends = 1 + 2.0 * tiling.steps * problem_.rule.reach[Z] / static_cast<double>(layout.span[Z]);
        const Index near_bytes =
            (2 * problem_.rule.reach[Z] + tiling.unroll) * problem_.slice_size() * problem_.widest_cell();
        const bool cached = tiling.form == Form::direct && near_bytes < target_.compute_units * cache_bytes_each;
        double bytes = 0;
        for (int field = 0; field < problem_.field_count(); ++field) {
            const bool again = !cached && (tiling.steps > 1 || problem_.rule.spreads(field));
            bytes += static_cast<double>(problem_.fields[field].type.size) *
                     (again ? (1 + (sides - 1) * missed) * ends : 1.1);
        }
        return bytes;
    }

    [[nodiscard]] double written_bytes(const Tiling& tiling) const {
        double bytes = 0;
        for (const Field& field : problem_.fields)
            if (field.role == Role::updated || (field.role == Role::previous && tiling.steps > 1))
                bytes += static_cast<double>(field.type.size);
        return bytes;
    }

    const Problem& problem_;
    const Target& target_;
    Index slices_;
    Speeds speeds_;
    std::vector<Choice> choices_;
};

/// The rule's instructions in a GPU's time: it has half as many units for doubles and integers as for floats.
double gpu_operations(const Problem& problem) {
    const bool single = std::any_of(problem.fields.begin(), problem.fields.end(), [](const Field& field) {
        return field.evolves() && field.type == element_type_of<float>();
    });
    return std::max(problem.rule.cost, 1) * (single ? 1 : 2);
}

/// Gives the work-items as many registers as they can have with no fewer groups resident than `needed` allows.
/// False if a group does not fit at all.
bool grant_registers(Tiling& tiling, int needed) {
    int resident = 0;
    for (const int limit : {64, 80, 96, 128, 168, 255}) {
        Tiling trial = tiling;
        trial.registers = limit;
        if (limit >= needed && trial.resident_groups() >= std::max(resident, 1)) {
            resident = trial.resident_groups();
            tiling = trial;
        }
    }
    return resident > 0;
}

/// Unrolling by the planes that a level holds lets registers take turns in place of being moved, until the code
/// outgrows the instruction cache. A 2-D star is done with its oldest plane before the newest arrives.
int choose_unroll(const Problem& problem, double instructions) {
    const bool star = std::all_of(problem.rule.taps.begin(), problem.rule.taps.end(),
                                  [](const Tap& tap) { return tap.offset[Z] == 0 || tap.offset[X] == 0; });
    const int reach = problem.rule.reach[Z];
    for (const int unroll : {problem.axes == 2 && star && reach == 1 ? 2 : 2 * reach + 1, 3})
        if (unroll * instructions < 2300 && (problem.axes < 3 || unroll <= 5))
            return unroll;
    return 1;
}

struct Group {
    int lanes, items;
};

std::vector<Group> group_shapes(const Problem& problem, const Target& target) {
    if (problem.axes == 3)
        return {{8, 128}, {16, 128}, {16, 256}, {32, 256}, {16, 384}, {32, 384}, {16, 512}, {32, 512}};
    return target.ptx ? std::vector<Group>{{32, 32}} : std::vector<Group>{{64, 64}, {256, 256}};
}

void consider_marching(const Problem& problem, const Target& target, Tiling tiling, Model& model) {
    // Every level needs the same, so two small pipelines tell what any does.
    tiling.steps = 1;
    const Pipeline::Footprint one = Pipeline(problem, tiling).footprint();
    tiling.steps = 2;
    const Pipeline::Footprint two = Pipeline(problem, tiling).footprint();
    const int cells = tiling.cells_x * tiling.cells_y;
    int in_transit = 0;
    for (const Field& field : problem.fields)
        in_transit += cells * static_cast<int>(field.type.size) * (field.role == Role::updated ? 2 : 1) / 4;
    const int word = static_cast<int>(std::gcd(widest_word(problem, tiling), problem.extent[X]));
    const double accesses = 16.0 / cells + 6.0 * problem.field_count() / word;

    for (const int steps : {1, 2, 3, 4, 5, 6, 8, 10, 12, 16}) {
        const int state = one.registers + (two.registers - one.registers) * (steps - 1);
        const int registers = 22 + in_transit + one.fetched / 2 + state * 13 / 10;
        const double exchanges = one.exchanges + (two.exchanges - one.exchanges) * (steps - 1);
        double operations = steps * gpu_operations(problem) + exchanges / cells + accesses;
        tiling.steps = steps;
        tiling.ahead = problem.axes == 2 ? 2 : problem.axes == 3 && steps > 1 ? 1 : 0;
        tiling.unroll = problem.axes == 1 ? 1 : choose_unroll(problem, operations * cells);
        if (tiling.unroll < 2 * problem.rule.reach[Z])
            operations += static_cast<double>(state) / cells / tiling.unroll;
        for (const Group& group : group_shapes(problem, target)) {
            tiling.lanes = group.lanes;
            tiling.items = group.items;
            if (registers > (target.ptx ? 255 : 128) || !grant_registers(tiling, registers) ||
                group.items > target.largest_group || Index{two.local_bytes} * group.items > target.local_bytes)
                continue;
            tiling.staggered = target.ptx && steps > 1 && two.can_stagger &&
                               Index{two.local_bytes} * group.items * steps / 2 <= target.local_bytes;
            // A group that has its compute unit to itself leaves it idle at every barrier.
            const double waiting =
                problem.axes == 3 && tiling.resident_groups() == 1 ? (tiling.staggered ? 1.2 : 1.3) : 1;
            model.consider(tiling, operations * waiting);
        }
    }
}

void consider_gpu(const Problem& problem, const Target& target, Model& model) {
    constexpr std::size_t most_taps_in_registers = 130;
    const auto taps = static_cast<double>(problem.rule.taps.size());
    for (Tiling direct = direct_tiling(problem, target); direct.unroll <= (problem.axes == 1 ? 1 : 4);
         direct.unroll *= 2)
        if (direct.unroll == 1 || direct.unroll * direct.cells_x * gpu_operations(problem) < 1000)
            model.consider(direct, gpu_operations(problem) +
                                       (8 * taps / direct.cells_x + 150.0 / direct.unroll) / direct.cells_x);
    if (problem.rule.taps.size() > most_taps_in_registers)
        return;
    for (const int cells_x : {2, 4, 8})
        for (int cells_y = 1; cells_y <= (problem.axes == 3 ? 4 : 1); ++cells_y)
            if (cells_x * problem.widest_cell() <= (problem.axes == 3 ? 16 : 32) && cells_x * cells_y <= 16)
                consider_marching(
                    problem, target,
                    {.form = target.ptx ? Form::shuffles : Form::portable, .cells_x = cells_x, .cells_y = cells_y},
                    model);
}

void consider_cpu(const Problem& problem, const Target& target, Model& model) {
    // PoCL reports the size of a core's own cache as its local memory.
    const Index cache = std::clamp<Index>(target.local_bytes, 256 << 10, 1 << 20);
    const Index cell_bytes = 2 * problem.cell_bytes(true) + problem.cell_bytes(false);
    const double lanes = static_cast<double>(target.vector_bytes) / static_cast<double>(problem.widest_cell());
    const auto taps = static_cast<double>(problem.rule.taps.size());
    Tiling tiling{.form = Form::strips, .ahead = 1};
    tiling.unroll = problem.axes == 2 && problem.rule.reach[Z] > 0 ? (problem.rule.cost <= 12 ? 4 : 2) : 1;
    for (const int steps : {1, 2, 3, 4, 6, 8, 12, 16, 24})
        for (const int width : {96, 160, 288, 544, 800, 2080})
            for (const int height : problem.axes == 3 ? std::vector{16, 24, 32, 48, 72} : std::vector{1}) {
                tiling.steps = steps;
                tiling.cells_x = width;
                tiling.cells_y = height;
                if (strip_planes(problem, tiling) * cell_bytes * width * height > cache)
                    continue;
                // Rows that overflow the first cache are slower, and every row has a cost of its own.
                const Index near = (tiling.unroll + 2 * problem.rule.reach[Z]) * cell_bytes * width;
                const double row =
                    60.0 / tiling.unroll / static_cast<double>(std::min<Index>(width, problem.extent[X]));
                const double step =
                    (std::max<double>(problem.rule.cost, taps) + (near > 40 << 10 ? 3 : 1)) / lanes + row;
                model.consider(tiling, steps * step + 4 * problem.field_count() / lanes + 2 * row);
            }
}

} // namespace

Tiling direct_tiling(const Problem& problem, const Target& target) {
    const int items = std::min(target.largest_group, 128);
    const bool huge = problem.rule.cost > 2000;
    const Index cells =
        problem.axes == 1 || huge ? 1 : std::gcd(16 / std::max(problem.widest_cell(), 4), problem.extent[X]);
    return {.form = Form::direct, .cells_x = static_cast<int>(cells), .lanes = items, .items = items, .registers = 128};
}

std::vector<Choice> choose_tilings(const Problem& problem, const Target& target, Index slices) {
    Model model(problem, target, slices);
    (target.cpu ? consider_cpu : consider_gpu)(problem, target, model);
    std::vector<Choice> choices = model.shortlist();
    if (choices.empty()) {
        model.consider(direct_tiling(problem, target),
                       problem.rule.cost + static_cast<double>(problem.rule.taps.size()));
        choices = model.shortlist();
    }
    return choices;
}

} // namespace clfleet::stencil
