#include "stencil/choices.hpp"

#include "stencil/pipeline.hpp"

#include <algorithm>
#include <cmath>

namespace clfleet::stencil {
namespace {

/// What one compute unit of a typical device does in a second. Only the ratios matter much.
struct Speeds {
    double operations;
    double bytes;
    double launch_seconds;
};
constexpr Speeds gpu_speeds{128 * 1.8e9, 21e9, 4e-6};
/// Its operations are on vectors.
constexpr Speeds cpu_speeds{5e9, 7e9, 20e-6};

Index widest_cell(const Problem& problem) {
    std::size_t bytes = 1;
    for (const Field& field : problem.fields)
        bytes = std::max(bytes, field.type.size);
    return static_cast<Index>(bytes);
}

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

        // A GPU finds most of a tile's sides in its cache, but not the planes before and after a chunk.
        const auto cells = static_cast<double>(slices_ * problem_.slice_size());
        const double sides = tiling.form == Form::direct
                                 ? 1
                                 : tile * static_cast<double>(layout.tiles[X] * layout.tiles[Y]) /
                                       static_cast<double>(problem_.axes == 1 ? slices_ : problem_.slice_size());
        const double ends = 1 + 2.0 * tiling.steps * problem_.rule.reach[Z] / static_cast<double>(layout.span[Z]);
        const double reread = tiling.form == Form::direct ? 1.1 : (1 + (sides - 1) * (target_.cpu ? 1 : 0.3)) * ends;
        const double bytes =
            cells * (reread * static_cast<double>(problem_.cell_bytes(true) + problem_.cell_bytes(false)) +
                     written_bytes(tiling));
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
                std::count_if(best.begin(), best.end(), alike) < 2)
                best.push_back(choice);
        }
        return best;
    }

private:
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

/// The smallest limit that holds `needed` registers and wastes none of the register file.
int register_limit(int needed) {
    for (const int limit : {64, 80, 96, 128, 168})
        if (needed <= limit)
            return limit;
    return 255;
}

void consider_marching(const Problem& problem, const Target& target, Tiling tiling, Model& model) {
    // Every level needs the same, so two small pipelines tell what any does.
    tiling.steps = 1;
    const Pipeline::Footprint one = Pipeline(problem, tiling).footprint();
    tiling.steps = 2;
    const Pipeline::Footprint two = Pipeline(problem, tiling).footprint();
    const int cells = tiling.cells_x * tiling.cells_y;
    const int loading = cells * static_cast<int>(problem.cell_bytes(true) + problem.cell_bytes(false)) / 4;
    const int working = 28 + loading + cells * static_cast<int>(divide_up(problem.cell_bytes(true), 4));

    struct Group {
        int lanes, items;
    };
    const std::vector<Group> groups = problem.axes == 3 ? std::vector<Group>{{8, 128},  {16, 128}, {16, 256}, {32, 256},
                                                                             {16, 384}, {16, 512}, {32, 512}}
                                      : target.ptx      ? std::vector<Group>{{32, 32}}
                                                        : std::vector<Group>{{64, 64}, {256, 256}};
    for (const int steps : {1, 2, 3, 4, 5, 6, 8, 10, 12, 16}) {
        const int registers = working + one.registers + (two.registers - one.registers) * (steps - 1);
        const int exchanges = one.exchanges + (two.exchanges - one.exchanges) * (steps - 1);
        const double operations = steps * gpu_operations(problem) + (exchanges + 16.0) / cells + problem.field_count();
        tiling.steps = steps;
        tiling.registers = register_limit(registers);
        // Unrolling by the planes that a level holds lets registers take turns in place of being moved.
        const int planes = 2 * problem.rule.reach[Z] + 1;
        tiling.unroll = operations * cells * planes < 4000 ? planes : 1;
        for (const Group& group : groups) {
            tiling.lanes = group.lanes;
            tiling.items = group.items;
            const bool fits = registers <= (target.ptx ? 255 : 128) && tiling.registers * group.items <= 65536 &&
                              group.items <= target.largest_group &&
                              Index{two.local_bytes} * group.items <= target.local_bytes;
            if (fits)
                model.consider(tiling,
                               operations + (tiling.unroll == planes ? 0.0 : 1.0 * (registers - working) / cells));
        }
    }
}

void consider_gpu(const Problem& problem, const Target& target, Model& model) {
    constexpr std::size_t most_taps_in_registers = 130;
    const auto taps = static_cast<double>(problem.rule.taps.size());
    model.consider(direct_tiling(target), gpu_operations(problem) + 5 * taps + 30);
    if (problem.rule.taps.size() > most_taps_in_registers)
        return;
    for (const int cells_x : {2, 4, 8})
        for (int cells_y = 1; cells_y <= (problem.axes == 3 ? 4 : 1); ++cells_y)
            if (cells_x * widest_cell(problem) <= (problem.axes == 3 ? 16 : 32) && cells_x * cells_y <= 16)
                consider_marching(
                    problem, target,
                    {.form = target.ptx ? Form::shuffles : Form::portable, .cells_x = cells_x, .cells_y = cells_y},
                    model);
}

void consider_cpu(const Problem& problem, const Target& target, Model& model) {
    // PoCL reports the size of a core's own cache as its local memory.
    const Index cache = std::clamp<Index>(target.local_bytes, 256 << 10, 1 << 20);
    const Index cell_bytes = 2 * problem.cell_bytes(true) + problem.cell_bytes(false);
    const double lanes = static_cast<double>(target.vector_bytes) / static_cast<double>(widest_cell(problem));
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

Tiling direct_tiling(const Target& target) {
    const int items = std::min(target.largest_group, 256);
    return {.form = Form::direct, .lanes = items, .items = items, .unroll = 8, .registers = 32};
}

std::vector<Choice> choose_tilings(const Problem& problem, const Target& target, Index slices) {
    Model model(problem, target, slices);
    (target.cpu ? consider_cpu : consider_gpu)(problem, target, model);
    std::vector<Choice> choices = model.shortlist();
    if (choices.empty()) {
        model.consider(direct_tiling(target), problem.rule.cost + static_cast<double>(problem.rule.taps.size()));
        choices = model.shortlist();
    }
    return choices;
}

} // namespace clfleet::stencil
