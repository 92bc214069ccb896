// Stencils, streams and FFTs through the C++ API.
#include "survey.hpp"

#include "heat/rules.hpp"

#include <clfleet/checkpoint.hpp>
#include <clfleet/fft.hpp>
#include <clfleet/stencil.hpp>
#include <clfleet/stream.hpp>

namespace clfleet::bench::survey {
namespace {

using Complex = std::complex<float>;

/// Fused kernels take about eight steps in the time of a copy.
double stepping_limit(const Scene& s) {
    return stencil_steps * s.limit.copy / 8;
}

Stencil five_point_on(const Fleet& fleet, const AnyArray& grid) {
    Stencil stencil(fleet, five_point);
    stencil.field("u", grid);
    return stencil;
}

/// `run` gets a Stencil that is kept between calls.
Trial stepping(const Scene& s, double more, const std::function<void(Stencil&)>& run) {
    const auto stencil = std::make_shared<Stencil>(five_point_on(s.fleet, s.array()));
    return {stepping_limit(s) + more, [=] { run(*stencil); }};
}

Trial with_snapshots(const Scene& s) {
    return stepping(s, 2 * s.limit.down, [](Stencil& stencil) {
        stencil.run(stencil_steps, {.on_snapshot = [](const Snapshot&) {}, .snapshot_every = stencil_steps / 2});
    });
}

/// Two saves, which must reach the disk.
Trial with_checkpoints(const Scene& s) {
    s.array().save(s.files() / "state.npy");
    const double sync = s.files().seconds([&] { s.files().shell("cat state.npy > out && sync out"); }, 1);
    return stepping(s, 2 * sync, [&s](Stencil& stencil) {
        run_with_checkpoints(stencil, stencil_steps, {s.files() / "new/job", stencil_steps / 2});
    });
}

Trial heat_steps(const Scene& s) {
    const Shape shape{s.world_side(), s.world_side()};
    auto temperatures = s.fleet.array<float>(shape);
    temperatures.generate([](Index i) { return i % 2; });
    return {2 * stepping_limit(s) * s.part(shape.size()), [=, &s, flags = s.fleet.array<std::uint8_t>(shape)] {
                heat::advance(s.fleet, temperatures, flags, 0.1F, 0.1F, stencil_steps, heat::Arithmetic::fast);
            }};
}

Stream stream_of(const Scene& s, const char* kernel) {
    return Stream(s.fleet.compile(kernels).kernel(kernel).over({s.shape[1], s.shape[0]}));
}

template <class Values>
Trial stream_sum(const Scene& s, double limit, const std::function<Values()>& make) {
    return {limit, [&s, add = stream_of(s, "add"), a = make(), b = make(), c = make()]() mutable {
                add(in({a, s.shape}, own), in({b, s.shape}, own), out({c, s.shape}, own));
            }};
}

Trial stream_files(const Scene& s) {
    s.array().save(s.files() / "stream.npy");
    return {s.limit.save(), [&s, smooth = stream_of(s, "smooth")] {
                const fs::path result = s.files() / "new/b.npy";
                smooth(in(HostArray::open(s.fleet, s.files() / "stream.npy"), halo(1)),
                       out(HostArray::create(result, element_type_of<float>(), s.shape), own));
            }};
}

/// The limit is a pass over the data for each axis.
Trial planned(const Scene& s, const Fleet& fleet, const Shape& shape, int axes) {
    auto data = fleet.array<Complex>(shape);
    data.generate([](Index i) { return i % 7; });
    const double crossing = fleet.device_count() > 1 ? s.limit.down + s.limit.up : 0;
    return {(axes * s.limit.copy + crossing) * s.part(2.0 * shape.size()),
            [fleet, plan = FftPlan(data, {.axes = axes, .norm = FftNorm::ortho})] {
                plan.forward();
                fleet.finish();
            }};
}

} // namespace

std::vector<Feature> engine_features() {
    return {
        {"stencil", [](const Scene& s) { return stepping(s, 0, [](Stencil& all) { all.run(stencil_steps); }); }},
        {"stencil, one step",
         [](const Scene& s) -> Trial {
             return {s.limit.copy, stepping(s, 0, [](Stencil& one) { one.run(1); }).work};
         }},
        {"stencil, made each time",
         [](const Scene& s) -> Trial {
             return {stepping_limit(s), [&s, a = s.array()] { five_point_on(s.fleet, a).run(stencil_steps); }};
         }},
        {"stencil, tolerance",
         [](const Scene& s) {
             return stepping(s, 4 * s.limit.copy, [](Stencil& all) {
                 all.run(stencil_steps, {.tolerance = 1e-30, .check_every = stencil_steps / 2});
             });
         }},
        {"stencil, snapshots", with_snapshots},
        {"stencil, checkpoints", with_checkpoints},
        {"heat", heat_steps},
        {"stream, ordinary memory",
         [](const Scene& s) {
             return stream_sum<std::vector<float>>(s, s.run.on_gpu() ? 3 * s.limit.load() : 1.5 * s.limit.host,
                                                   [&] { return std::vector(s.shape.size(), 1.0F); });
         }},
        {"stream, pinned",
         [](const Scene& s) {
             return stream_sum<PinnedArray<float>>(s, 2 * s.limit.up,
                                                   [&] { return PinnedArray<float>(s.fleet, s.shape); });
         }},
        {"stream, files", stream_files},
        {"FftPlan, 2-D", [](const Scene& s) { return planned(s, s.fleet, s.smooth_shape(), 2); }},
        {"FftPlan, lines of 1009",
         [](const Scene& s) {
             return planned(s, s.fleet, {s.shape.size() / 1009, 1009}, 1);
         }},
        {"FftPlan, divided", [](const Scene& s) { return planned(s, s.pair(), s.smooth_shape(), 2); }},
        {"rfft()",
         [](const Scene& s) -> Trial {
             return {2 * s.limit.copy, [a = Scene::array(s.fleet, s.smooth_shape())] { (void)rfft(a); }};
         }},
    };
}

} // namespace clfleet::bench::survey
