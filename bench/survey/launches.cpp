// Users' kernels: on one device, and divided between two devices on one chip.
#include "survey.hpp"

namespace clfleet::bench::survey {
namespace {

using Call = std::function<void(const Launch&, const Array<float>& from, const Array<float>& to)>;

/// A launch from one array to another, which then change places. `crossing` of an array moves between the devices.
Feature divided(const std::string& window, const char* kernel, double crossing, const Call& call, int split = 1) {
    return {"divided launch, " + window, [=](const Scene& s) -> Trial {
                const Fleet& pair = s.pair();
                auto a = Scene::array(pair, s.shape);
                auto b = a.copy();
                const Launch launch = pair.compile(kernels).kernel(kernel).over(a).split(split);
                return {s.limit.copy + crossing * (s.limit.down + s.limit.up), [=]() mutable {
                            call(launch, a, b);
                            swap(a, b);
                            pair.finish();
                        }};
            }};
}

Trial undivided(const Scene& s) {
    const auto a = s.array();
    return {s.limit.copy, [a, b = a.copy(), launch = s.fleet.compile(kernels).kernel("twice").over(a)] {
                launch(in(a, own), out(b, own));
            }};
}

/// With `vary`, no two launches have the same range.
Trial many_launches(const Scene& s, bool vary) {
    const auto a = Scene::array(s.fleet, s.count + 1);
    const Kernel kernel = s.fleet.compile(kernels).kernel("nothing");
    return {s.count * s.limit.launch, [=, &s] {
                for (Index i = 0; i < s.count; ++i)
                    kernel.over(1).offset(vary ? i : 0)(inout(a, own));
            }};
}

Trial reduction(const Scene& s, const Fleet& fleet) {
    const auto a = Scene::array(fleet, s.shape);
    return {s.limit.copy / 2,
            [a, bins = fleet.array<int>(256), launch = fleet.compile(kernels).kernel("count_rare").over(a)] {
                launch(in(a, own), reduce(bins, sum));
                (void)bins.at(0);
            }};
}

Window flipped(Index rows) {
    return window([rows](Index first, Index last) { return std::vector{Rows{rows - last, rows - first}}; });
}

} // namespace

std::vector<Feature> launch_features() {
    return {
        {"launch", undivided},
        {"launches, tiny and alike", [](const Scene& s) { return many_launches(s, false); }},
        {"launches, tiny and unlike", [](const Scene& s) { return many_launches(s, true); }},
        {"launch, reduce", [](const Scene& s) { return reduction(s, s.fleet); }},
        {"divided launch, reduce", [](const Scene& s) { return reduction(s, s.pair()); }},
        divided("own", "twice", 0, [](auto& launch, auto& a, auto& b) { launch(in(a, own), out(b, own)); }),
        divided("bare", "twice", 0, [](auto& launch, auto& a, auto& b) { launch(a, b); }),
        divided("halo", "smooth", 0, [](auto& launch, auto& a, auto& b) { launch(in(a, halo(1)), out(b, own)); }),
        divided("periodic", "smooth_round", 0,
                [](auto& launch, auto& a, auto& b) { launch(in(a, halo(1, periodic)), out(b, own)); }),
        divided(
            "columns", "smooth_across", 0,
            [](auto& launch, auto& a, auto& b) { launch(in(a, halo(1).along(1)), out(b, own.along(1))); }, 0),
        divided("all", "twice", 1, [](auto& launch, auto& a, auto& b) { launch(in(a, all), out(b, own)); }),
        divided("window(f)", "flip", 1,
                [](auto& launch, auto& a, auto& b) { launch(in(a, own), out(b, flipped(a.shape().rows()))); }),
        divided("scatter", "flip", 2, [](auto& launch, auto& a, auto& b) { launch(in(a, own), scatter(b, all)); }),
    };
}

} // namespace clfleet::bench::survey
