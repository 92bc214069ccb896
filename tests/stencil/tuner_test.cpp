#include "entries.h"
#include "runtime/fleet_state.hpp"
#include "stencil/engine.hpp"
#include "stencil/tuner.hpp"
#include "support/fleet.hpp"
#include "support/scratch.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace clfleet::stencil {
namespace {

constexpr const char* rule = "0.5f * (u(-1) + u(1))";

Fleet fleet_with_cache(const std::string& folder) {
    Settings settings = Settings::from_environment();
    settings.cache = folder;
    return Fleet(settings);
}

/// A tuner whose steps are only counted, on a clock that moves as they would.
class Pretence {
public:
    explicit Pretence(const Fleet& fleet)
        : stencil_(std::move(Stencil(fleet, rule).field("u", fleet.array<float>({1 << 26})))),
          stepper_(fleet, stencil_.engine().problem(), stencil_.engine().arrays()),
          tuner_(fleet, stencil_.engine().problem(), stepper_,
                 [this] { return std::chrono::steady_clock::time_point(std::chrono::nanoseconds(nanoseconds_)); }) {}

    /// A step takes a millisecond with the tiling that the first run started with, and `others` ms with any other.
    /// Returns the seconds that the run takes.
    double run(Index steps, double others) {
        const Index start = nanoseconds_;
        const Tuner::Advance advance = [&](Index count) {
            nanoseconds_ += std::llround(static_cast<double>(count) * (tiling() == first_ ? 1 : others) * 1e6);
            stepper_.begin(stepper_.next_step() + count);
            tried_others_ |= tiling() != first_;
        };
        tuner_.begin(steps);
        first_ = first_.value_or(tiling());
        advance(steps - tuner_.explore(steps, steps, advance));
        return static_cast<double>(nanoseconds_ - start) / 1e9;
    }

    [[nodiscard]] Tiling tiling() const { return stepper_.schedule().tilings.front(); }
    [[nodiscard]] bool has_tried_others() const { return tried_others_; }

private:
    Index nanoseconds_ = 0;
    Stencil stencil_;
    Stepper stepper_;
    Tuner tuner_;
    std::optional<Tiling> first_;
    bool tried_others_ = false;
};

TEST(Tuner, SpendsUnderATenthAndOnlyOnceRunsHaveEarnedABuild) {
    const test::Scratch scratch;
    Pretence job(fleet_with_cache(scratch / "cache"));
    double seconds = 0;
    Index steps = 0;
    for (; !job.has_tried_others(); steps += 15'000) {
        ASSERT_LT(steps, 1'000'000);
        seconds += job.run(15'000, 3);
    }
    EXPECT_GE(steps, 30'000) << "a build of 2 s was risked within 15 s of steps";
    EXPECT_LT(seconds, 1.1 * static_cast<double>(steps) / 1000);
}

TEST(Tuner, TheNextJobStartsWithTheFastestThatWasFound) {
    const test::Scratch scratch;
    const Fleet fleet = fleet_with_cache(scratch / "cache");
    Pretence first(fleet);
    first.run(2, 0.5);
    const Tiling modelled = first.tiling();
    first.run(45'000, 0.5);
    EXPECT_NE(first.tiling(), modelled);

    Pretence second(fleet);
    second.run(2, 0.5);
    EXPECT_EQ(second.tiling(), first.tiling());
}

cl_int allow_no_group(cl_kernel, cl_device_id, cl_kernel_work_group_info, std::size_t size, void* value, std::size_t*) {
    std::fill_n(static_cast<char*>(value), size, 0);
    return CL_SUCCESS;
}

TEST(Tuner, AKernelTooLargeToLaunchGivesWayToOneStepAPass) {
    if (describe(*test::fleet().state()->devices().front()).ptx)
        GTEST_SKIP() << "NVIDIA's kernels are built to fit";
    auto line = test::fleet().array<float>({1 << 22});
    line.generate([](Index x) { return x == 50 ? 8 : 0; });
    const auto real =
        clfleet_replace_entry("clGetKernelWorkGroupInfo", reinterpret_cast<clfleet_function>(allow_no_group));
    const Stepped stepped = Stencil(test::fleet(), rule).field("u", line).run(3);
    clfleet_replace_entry("clGetKernelWorkGroupInfo", real);
    EXPECT_TRUE(stepped.tuning.starts_with(Tiling{}.text())) << stepped.tuning;
    EXPECT_EQ(line.at(47), 1);
    EXPECT_EQ(line.at(49), 3);
}

} // namespace
} // namespace clfleet::stencil
