// Random rules, shapes, boundaries and schedules against a serial loop, byte for byte.
// STENCIL_CASES and STENCIL_FIRST_CASE choose other seeds than the usual twelve.
#include "random_problem.hpp"

#include "runtime/fleet_state.hpp"
#include "stencil/engine.hpp"
#include "stencil/pipeline.hpp"
#include "support/fleet.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

namespace clfleet::test {
namespace {

using stencil::Form;
using stencil::Tiling;

/// Small tiles, so that small grids have several, and inner ones too.
Tiling random_tiling(Dice& dice, Form form, int axes, int reach) {
    const stencil::Target target = stencil::describe(*fleet().state()->devices().front());
    if (form == Form::direct)
        return {.form = form,
                .cells_x = axes == 1 ? 1 : 4,
                .items = 64,
                .unroll = axes == 1 ? 1 : dice.roll(1, 3),
                .registers = 255};
    if (form == Form::strips && target.cpu)
        return {.form = form,
                .steps = dice.roll(2, reach > 2 ? 2 : 4),
                .cells_x = 32,
                .cells_y = axes == 3 ? 20 : 1,
                .unroll = axes == 1 ? 1 : dice.roll(1, 3),
                .ahead = 1};
    Tiling tiling{.form = form == Form::strips && target.ptx ? Form::shuffles : Form::portable,
                  .steps = dice.roll(reach > 2 ? 1 : 2, reach > 1 ? 2 : 3),
                  .cells_x = dice.roll(0, 1) == 0 ? 2 : 4,
                  .cells_y = axes == 3 ? dice.roll(2, 3) : 1,
                  .unroll = axes == 1 || target.cpu ? 1 : dice.roll(1, 3),
                  .registers = 255,
                  .ahead = axes == 1 ? 0 : dice.roll(0, 2)};
    tiling.lanes = axes == 3 || tiling.form == Form::portable ? 32 / tiling.cells_x : 32;
    tiling.items = axes == 3 ? std::max(tiling.lanes * (reach > 2 ? 12 : 8), 64) : tiling.lanes;
    return tiling;
}

Shape random_shape(Dice& dice, int axes, int width_unit, bool large) {
    std::vector<Index> extents(axes);
    for (int axis = 0; axis < axes; ++axis) {
        const int largest = axes == 1 ? 700 : axes == 2 ? (axis == 0 ? 53 : 300) : axis == 0 ? 19 : axis == 1 ? 47 : 73;
        const std::array sizes{1, 2, 3, 7, 13, dice.roll(1, largest / 2)};
        extents[axis] = large ? largest : sizes[dice.roll(0, 5)];
    }
    // Rows of another alignment would need another kernel, and builds take most of the time.
    extents.back() = width_unit == 1 ? extents.back() | 1 : round_up(extents.back(), width_unit);
    return Shape(extents);
}

stencil::Schedule random_schedule(Dice& dice, Tiling tiling, const stencil::Problem& problem) {
    tiling.crowd = dice.roll(0, 3);
    if (tiling.marches()) {
        const stencil::Pipeline::Footprint needs = stencil::Pipeline(problem, tiling).footprint();
        tiling.staggered = needs.can_stagger && needs.local_bytes * tiling.items * tiling.steps / 2 <= 32 << 10;
    }
    Index steps = dice.roll(1, 3) * tiling.steps;
    if (problem.wraps() && problem.halo(steps) > problem.slices())
        steps = tiling.steps;
    return {std::vector(fleet().state()->devices().size(), tiling), steps, dice.roll(0, 1) == 0};
}

template <class T>
void check_shape(Dice& dice, const RandomProblem<T>& problem, const Shape& shape, const std::optional<Tiling>& tiling,
                 Index steps) {
    typename RandomProblem<T>::Grids expected(problem.field_count(), std::vector<T>(shape.size()));
    std::vector<Array<T>> arrays;
    for (std::vector<T>& grid : expected) {
        for (T& cell : grid)
            cell = static_cast<T>(dice.roll(0, 255) / (std::is_floating_point_v<T> ? 255.0 : 1.0));
        arrays.push_back(fleet().array<T>(shape));
        arrays.back().assign(grid);
    }
    Stencil stencil = problem.stencil(fleet(), arrays);
    if (tiling)
        stencil.engine().impose(random_schedule(dice, *tiling, stencil.engine().problem()));
    const Index first_step = dice.roll(0, 9);
    const Stepped stepped = stencil.run(steps, {.first_step = first_step});

    for (Index step = 0; step < steps; ++step)
        expected = problem.step(expected, shape, first_step + step);
    for (int field = 0; field < problem.field_count(); ++field) {
        const std::vector<T> found = arrays[field].gather();
        const auto wrong = std::mismatch(found.begin(), found.end(), expected[field].begin()).first - found.begin();
        EXPECT_EQ(wrong, shape.size()) << "is the first wrong cell of field " << field << " of " << shape.text()
                                       << " after " << steps << " steps, with " << stepped.tuning << ", of\n"
                                       << problem.text();
    }
}

template <class T>
void check_case(int seed) {
    Dice dice(seed);
    const int axes = seed % 3 + 1;
    const int reach = std::array{1, 1, 2, 4, 3}[seed % 5];
    const RandomProblem<T> problem(dice, axes, reach);
    const int kind = seed / 3 % 4;
    if (kind == 3)
        return check_shape(dice, problem, random_shape(dice, axes, 1, true), {}, dice.roll(2, axes == 3 ? 5 : 20));
    const Tiling tiling =
        random_tiling(dice, std::array{Form::strips, Form::portable, Form::direct}[kind], axes, reach);
    const int width_unit = dice.roll(0, 1) == 0 ? 1 : 4;
    for (int trial = 0; trial < 8; ++trial)
        check_shape(dice, problem, random_shape(dice, axes, width_unit, trial == 0), tiling,
                    trial == 0 ? tiling.steps + 1 : dice.roll(1, 11));
}

int from_environment(const char* name, int otherwise) {
    const char* value = std::getenv(name);
    return value ? std::stoi(value) : otherwise;
}

class RandomRule : public testing::TestWithParam<int> {};

TEST_P(RandomRule, AgreesWithASerialLoop) {
    const int seed = from_environment("STENCIL_FIRST_CASE", 0) + GetParam();
    std::array{check_case<float>,  check_case<std::uint32_t>, check_case<float>,        check_case<std::uint8_t>,
               check_case<double>, check_case<std::int16_t>,  check_case<std::uint64_t>}[seed % 7](seed);
}

INSTANTIATE_TEST_SUITE_P(Random, RandomRule, testing::Range(0, from_environment("STENCIL_CASES", 12)));

} // namespace
} // namespace clfleet::test
