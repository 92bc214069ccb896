#include "harness.hpp"
#include "runtime/fleet_state.hpp"

#include <clfleet/clfleet.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace clfleet::bench {
namespace {

constexpr std::string_view source =
#include "kernel/checked.cl.inc"
    ;

struct Job {
    const char* kernel;
    Shape shape;
    Window reads;
};

/// Only divided launches are checked, so a lone device is used twice.
Fleet divided_fleet(const Run& run, Check check) {
    Settings settings = Settings::from_environment();
    settings.check = check;
    if (run.fleet.device_count() == 1)
        settings.devices = fmt::format("{0},{0}", run.fleet.survey().front().used.front());
    return Fleet(settings);
}

/// Of a new program, whose launches count from 1.
double seconds_for(const Fleet& fleet, const Job& job, Index steps) {
    const Kernel kernel = fleet.compile(source).kernel(job.kernel);
    auto a = fleet.array<float>(job.shape);
    auto b = fleet.array<float>(job.shape);
    for (Array<float>* array : {&a, &b})
        array->generate([](Index i) { return 1 + i % 7; });
    fleet.finish();
    const auto start = std::chrono::steady_clock::now();
    for (Index step = 0; step < steps; ++step) {
        kernel.over(b)(in(a, job.reads), out(b, own), job.shape[1], job.shape[0]);
        swap(a, b);
    }
    fleet.finish();
    return std::ranges::max(
        fleet.state()->allgather(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()));
}

void measure_checking(const Run& run) {
    const Fleet checked = divided_fleet(run, Check::sampled);
    const Fleet unchecked = divided_fleet(run, Check::off);
    const Index large = run.parameter("size", run.on_gpu() ? 16384 : 8192);
    for (const Job& job : {Job{"smooth", {127, 127}, halo(1)}, Job{"smooth", {2003, 2003}, halo(1)},
                           Job{"smooth", {large, large}, halo(1)}, Job{"attract", {8192}, all}}) {
        seconds_for(checked, job, 2); // compiles
        Index steps = 4;
        double without = 0;
        while ((without = seconds_for(unchecked, job, steps)) < 0.2)
            steps *= 4;
        steps = std::max<Index>(static_cast<double>(steps) / without, 1);
        // Noise only ever adds time, and here it is larger than what is measured: so the least of several.
        double with = without = 1e9;
        for (Index repeat = run.parameter("repeats", 5); repeat > 0; --repeat) {
            with = std::min(with, seconds_for(checked, job, steps));
            without = std::min(without, seconds_for(unchecked, job, steps));
        }
        run.report(fmt::format("{} x {} {}, checked", steps, job.kernel, job.shape.text()), 1e3 * with,
                   "CLFLEET_CHECK=off", 1e3 * without, "ms");
    }
}

const Benchmark checking("checking",
                         "what checking windows adds to one-second jobs; size=, repeats=", measure_checking);

} // namespace
} // namespace clfleet::bench
