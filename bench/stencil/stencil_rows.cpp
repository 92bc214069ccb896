#include "by_hand.hpp"

#include <fmt/core.h>

namespace clfleet::bench {
namespace {

std::string title(const StencilCase& work) {
    return fmt::format("{} {}", work.name, work.shape.text());
}

/// Our Gcell/s. With `explain=1` it also says how the steps were taken.
double our_rate(const Run& run, const StencilCase& work, Stencil& stencil) {
    Stepped stepped;
    const double cost = static_cast<double>(work.reach * work.reach * (work.shape.axes() == 3 ? 2 : 1));
    const double ours = rate(run, work.shape.size(), steps_for(run, work.shape.size(), 3000 / cost, 6 / cost),
                             [&](Index steps) { stepped = stencil.run(steps); });
    if (run.parameter("explain", 0) != 0)
        run.fleet.print("# ", stepped.tuning);
    return ours;
}

/// A step reads three fields and writes one, which is the traffic of two copies.
double wave_ceiling(const Run& run, const AnyArray& from, AnyArray to) {
    return rate(run, from.size(), 20, [&](Index steps) {
        for (Index copies = 0; copies < 2 * steps; ++copies)
            to.copy_from(from);
    });
}

void against_one_step(const Run& run, const std::vector<StencilCase>& cases) {
    constexpr Index checked_steps = 29;
    for (const StencilCase& work : cases) {
        if (run.text_parameter("only", work.name) != work.name)
            continue;
        const std::vector<AnyArray> fields = make_fields(run.fleet, work);
        Stencil stencil = make_stencil(run.fleet, work, fields);
        OneStepALaunch by_hand(run, work);
        stencil.run(checked_steps);
        by_hand.advance(checked_steps);
        require_close(fields[0], by_hand.result(), 1e-3, title(work));
        const double baseline = rate(run, work.shape.size(), steps_for(run, work.shape.size(), 100, 0.5),
                                     [&](Index steps) { by_hand.advance(steps); });
        const double ours = our_rate(run, work, stencil);
        run.report(title(work), ours, "one step a launch", baseline, "Gcell/s");
        if (work.fields == StencilCase::Fields::wave && work.shape.size() > 1 << 26)
            run.report(title(work), ours, "memory ceiling", wave_ceiling(run, fields[0], fields[1]), "Gcell/s");
    }
}

void against_openmp(const Run& run) {
    const Index side = run.parameter("side", 8192);
    const Index cube = run.parameter("cube", 384);
    for (const StencilCase& work : {five_point({side, side}), seven_point({cube, cube, cube})}) {
        const std::vector<AnyArray> fields = make_fields(run.fleet, work);
        std::vector<float> now = Array<float>(fields[0]).gather();
        std::vector<float> next = now;
        Stencil stencil = make_stencil(run.fleet, work, fields);
        stencil.run(5);
        openmp_steps(now, next, work.shape, 5);
        require_close(fields[0], run.fleet.array_of(now), 1e-5, title(work));
        const double baseline = rate(run, work.shape.size(), steps_for(run, work.shape.size(), 0, 1),
                                     [&](Index steps) { openmp_steps(now, next, work.shape, steps); });
        run.report(title(work), our_rate(run, work, stencil), "OpenMP loop", baseline, "Gcell/s");
    }
}

void against_exchange(const Run& run) {
    const Index side = run.parameter("side", 1024);
    const StencilCase work = five_point({side, side});
    Stencil stencil = make_stencil(run.fleet, work, make_fields(run.fleet, work));
    const double baseline = exchange_each_step(run, work.shape, 200);
    run.report(title(work), our_rate(run, work, stencil), "exchange each step", baseline, "Gcell/s");
}

const Benchmark main_rules("stencil",
                           "fused steps against one step a launch, at sizes for a GPU (only=, steps=, explain=1)",
                           [](const Run& run) { against_one_step(run, main_cases()); });
const Benchmark other_rules("stencil-other", "the same for other rules and for small, thin and odd grids",
                            [](const Run& run) { against_one_step(run, other_cases()); });
const Benchmark on_cores("stencil-cpu", "5-point and 7-point rules against an OpenMP loop (side=, cube=)",
                         against_openmp);
const Benchmark over_link("stencil-link", "the 5-point rule on several ranks against an exchange each step (side=)",
                          against_exchange);

} // namespace
} // namespace clfleet::bench
