// The runtime's own work: sums, planning, unequal devices, and arrays beyond one buffer.
#include "planning.hpp"

#include "plan/replay.hpp"
#include "runtime/fleet_state.hpp"

#include <clfleet/clfleet.hpp>

#include <fmt/core.h>

namespace clfleet::bench {
namespace {

constexpr std::string_view kernels =
#include "runtime.cl.inc"
    ;

void sum_of_array(const Run& run) {
    const Index count = run.parameter("elements", run.on_gpu() ? Index{1} << 30 : 1 << 27);
    auto values = run.fleet.array<float>(count);
    values.generate([](Index i) { return i % 7 - 3; });
    float total = 0;
    const double ours = run.seconds([&] { total = values.sum(); }, 11);
    if (const Index rest = count % 7; 2 * total != static_cast<float>(rest * (rest - 7)))
        throw Error(fmt::format("the sum is wrong: {}", total));

    auto twin = values.copy();
    const double copy = run.seconds([&] {
        twin.copy_from(values);
        run.fleet.finish();
    });
    const double gigabytes = static_cast<double>(count * sizeof(float)) / 1e9;
    run.report(fmt::format("sum of {} floats", count), gigabytes / ours, "device copy, read plus write",
               2 * gigabytes / copy, "GB/s");
}

void planning(const Run& run) {
    const auto ranks = static_cast<int>(run.parameter("ranks", 4096));
    const PlanningCost few = planning_cost(run, 4);
    const PlanningCost many = planning_cost(run, ranks);
    run.report(fmt::format("first plan, {} ranks", ranks), many.first * 1e3, "4 ranks", few.first * 1e3, "ms");
    run.report(fmt::format("replayed plan, {} ranks", ranks), many.replay * 1e9, "4 ranks", few.replay * 1e9, "ns");
}

/// A whole job, from the fleet's start.
double job_seconds(const Run& run, const std::string& devices, Index side, Index steps) {
    Settings settings = Settings::from_environment();
    settings.devices = devices;
    settings.quiet = true;
    return run.seconds(
        [&] {
            const Fleet fleet(settings);
            auto a = fleet.array<float>({side, side});
            auto b = fleet.array<float>(a.shape());
            a.fill(0.5F);
            const Launch step = fleet.compile(kernels).kernel("average").over(a);
            for (Index i = 0; i < steps; ++i, swap(a, b))
                step(in(a, halo(1)), out(b, own));
            fleet.finish();
        },
        3);
}

void unequal_devices(const Run& run) {
    const std::string fast = run.text_parameter("fast", "gpu");
    const std::string both = run.text_parameter("both", "all");
    for (const auto& [side, steps] : {std::pair{16384, 1000}, {1000, 200'000}})
        run.report(fmt::format("{} steps of {}², devices {}", steps, side, both), job_seconds(run, both, side, steps),
                   fmt::format("devices {}", fast), job_seconds(run, fast, side, steps), "s");
}

void beyond_one_buffer(const Run& run) {
    const auto rate = [&](Index count) {
        auto values = run.fleet.array<int>(count);
        const Launch launch = run.fleet.compile(kernels).kernel("add_index_bits").over(values).wide_indices();
        constexpr int repeats = 3;
        const double seconds = run.seconds(
            [&] {
                launch(inout(values, own));
                run.fleet.finish();
            },
            repeats);
        const auto added = [](Index i) { return (repeats + 1) * (1 + (i >> 28)); };
        Index expected = 0;
        for (Index first = 0; first < count; first += 1 << 28)
            expected += added(first) * std::min<Index>(count - first, 1 << 28);
        if (values.sum() != expected || values.at(count - 1) != added(count - 1))
            throw Error("the array's elements are wrong");
        return 2 * static_cast<double>(count * sizeof(int)) / seconds / 1e9;
    };
    const auto largest = static_cast<Index>(run.fleet.state()->members().front().largest_buffer / sizeof(int));
    const Index count = run.parameter("gib", 40) << 28;
    run.report(fmt::format("update of {} GiB in place", count >> 28), rate(count), "an array in one buffer",
               rate(std::min(count, largest) / 4 / 1024 * 1024), "GB/s");
}

const Benchmark sum_row("sum", "a.sum() against the device's copy bandwidth [elements=]", sum_of_array);
const Benchmark plan_row("plan", "planning a halo launch for many ranks, in one process [ranks=]", planning);
const Benchmark unequal_row("unequal", "a job with and without a slow device [fast=gpu both=all]", unequal_devices);
const Benchmark huge_row("huge", "an array larger than the device's largest buffer [gib=40]", beyond_one_buffer);

} // namespace

PlanningCost planning_cost(const Run& run, int ranks) {
    using namespace plan;
    const Shape shape{ranks * 256, 16384};
    const plan::Launch launch{{{0, shape.rows()}},
                              {{0, shape, 4, Access::in, halo(1), halo(1)}, {1, shape, 4, Access::out, own, own}}};
    const Shares shares(std::vector<double>(ranks, 1), std::vector<std::uint64_t>(ranks, 1ULL << 34));
    const Interval devices{ranks / 2, ranks / 2 + 1};
    Replayer replayer(shares, devices);
    std::array holdings{Replayer::nothing_held(), Replayer::nothing_held()};
    const auto step = [&] {
        const auto replay = replayer.plan(launch, holdings);
        holdings = {replay->after[1], replay->after[0]};
    };
    constexpr int steps = 100'000;
    const double replays = run.seconds([&] {
        for (int i = 0; i < steps; ++i)
            step();
    });
    return {run.seconds([&] { (void)Replayer(shares, devices).plan(launch, holdings); }), replays / steps};
}

} // namespace clfleet::bench
