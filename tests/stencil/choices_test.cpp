#include "stencil/choices.hpp"
#include "stencil/pipeline.hpp"
#include "stencil/rule.hpp"
#include "stencil/search.hpp"

#include <gmock/gmock.h>

namespace clfleet::stencil {
namespace {

constexpr Target large_gpu{.ptx = true, .compute_units = 132, .largest_group = 1024, .local_bytes = 48 << 10};
constexpr Target small_gpu{.compute_units = 4, .largest_group = 128, .local_bytes = 16 << 10};
constexpr Target processor{
    .cpu = true, .compute_units = 16, .largest_group = 4096, .local_bytes = 512 << 10, .vector_bytes = 32};

Problem problem_of(const std::string& rule, const Shape& shape) {
    Problem problem{.text = rule, .axes = shape.axes(), .fields = {{"u", element_type_of<float>()}}};
    for (int axis = 0; axis < shape.axes(); ++axis)
        problem.extent[axis_of(axis, shape.axes())] = shape[axis];
    problem.rule = parse_rule(problem);
    return problem;
}

TEST(Pipeline, AStarKeepsTwoPlanesAndShufflesTwiceForEachLevel) {
    const Problem problem = problem_of("u(-1,0) + u(0,-1) + u(0,1) + u(1,0)", {99, 100});
    const Pipeline::Footprint needs =
        Pipeline(problem, {.form = Form::shuffles, .steps = 3, .cells_x = 4, .lanes = 32, .items = 32}).footprint();
    EXPECT_EQ(needs.registers, 3 * 2 * 4);
    EXPECT_EQ(needs.exchanges, 3 * 2);
    EXPECT_EQ(needs.local_bytes, 0);
}

TEST(Choices, EveryChoiceFitsItsDeviceAndCoversTheGrid) {
    const std::vector problems{problem_of("u(-4) + u(1)", {Index{1} << 33}), problem_of("u", {1, 1}),
                               problem_of("u(-1,0) + u(0,1)", {70001, 70003}),
                               problem_of("u(4,4,4) + u(-4,-4,-4)", {3, 1000, 5}),
                               problem_of("u(1,0,0) + u(0,1,0) + u(0,0,1)", {640, 640, 640})};
    for (const Problem& problem : problems)
        for (const Target& target : {large_gpu, small_gpu, processor}) {
            const std::vector<Choice> choices = choose_tilings(problem, target, problem.slices());
            ASSERT_FALSE(choices.empty());
            for (const auto& [tiling, seconds] : choices) {
                EXPECT_LE(tiling.items, target.largest_group);
                EXPECT_TRUE(target.ptx || tiling.form != Form::shuffles);
                const Layout layout = lay_out(problem, tiling, target, problem.slices(), tiling.steps);
                EXPECT_GE(layout.groups * layout.span[Z] * tiling.width() * tiling.height(), problem.cells());
                if (tiling.marches()) {
                    EXPECT_LE(Pipeline(problem, tiling).footprint().local_bytes * tiling.items, target.local_bytes);
                }
            }
        }
}

TEST(Search, ClimbsToTheBestDepthAndChoiceAndThenStops) {
    const auto seconds = [](Tuning t) {
        return 64.0 / t.passes + t.passes + (t.choice == 1 ? 0 : 3) + (t.overlap ? 2 : 0);
    };
    Search search({}, {32, 32, 4}, false);
    for (int trials = 0; !search.untried().empty(); ++trials) {
        ASSERT_LT(trials, 20);
        const Tuning trial = search.untried().front();
        search.record(trial, seconds(trial) / seconds(search.best()));
    }
    EXPECT_EQ(search.best(), (Tuning{1, 8, false}));
}

TEST(Search, GoesOnFromItsRecordButNotFromADamagedOne) {
    Search first({}, {1, 1, 1}, true);
    first.record({1}, 0.5);
    Search second({}, {1, 1, 1}, true);
    for (const char* damaged : {"", "7 1 1\n", "1 2 1\n", "1 1 1\nrubbish"})
        second.restore(damaged);
    EXPECT_EQ(second.best(), Tuning{});
    second.restore(first.save());
    EXPECT_EQ(second.best(), Tuning{1});
    EXPECT_EQ(second.untried(), std::vector{Tuning{2}});
}

} // namespace
} // namespace clfleet::stencil
