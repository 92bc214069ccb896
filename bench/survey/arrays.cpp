// Fleets, programs and arrays through the C++ API.
#include "survey.hpp"

#include "device/program.hpp"
#include "runtime/fleet_state.hpp"

#include <fstream>

namespace clfleet::bench::survey {
namespace {

const Child bare_fleet("fleet", [] { Fleet().finish(); });

/// Source that no cache has seen.
std::string fresh_source(Index kernels) {
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    std::string source;
    for (Index i = 0; i < kernels; ++i)
        source += fmt::format("kernel void k{}(global long* a) {{ a[get_global_id(0)] += {}; }}\n", i, now);
    return source;
}

Trial compile(const Scene& scene, bool cached) {
    const Index kernels = 1 + scene.count / 3000;
    const device::Device& device = *scene.fleet.state()->devices().front();
    const std::string source = fresh_source(kernels);
    const auto start = std::chrono::steady_clock::now();
    if (cached) {
        (void)scene.fleet.compile(source).kernel("k0");
        (void)device::build_program(device, source);
    } else {
        (void)device::compile_program(device, source, "");
    }
    const double limit = cached ? scene.run.seconds([&] { (void)device::build_program(device, source); }, 1)
                                : std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return {limit, [=, &scene] { (void)scene.fleet.compile(cached ? source : fresh_source(kernels)).kernel("k0"); },
            !cached};
}

/// Makes the device hold the array.
void touch(const AnyArray& array) {
    array.on_device(Access::inout, [](const DeviceRows&) {});
}

/// A file as NumPy on another machine, or from Fortran, would have it. Only its header differs from the usual one.
Trial load(const Scene& scene, std::string_view usual, std::string_view instead) {
    const fs::path path = scene.files() / "load.npy";
    scene.array().save(path);
    std::fstream file(path);
    std::string header(128, ' ');
    file.read(header.data(), header.size());
    file.seekp(header.find(usual)) << instead;
    return {scene.limit.load(), [=, &scene] { (void)scene.fleet.load<float>(path); }};
}

} // namespace

std::vector<Feature> array_features() {
    return {
        {"Fleet, a whole process",
         [](const Scene& s) -> Trial {
             return {s.start_up(), [&] { s.files().shell("CLFLEET_QUIET=1 exec clfleet-bench --child fleet"); }, true};
         }},
        {"compile, cold", [](const Scene& s) { return compile(s, false); }},
        {"compile, cached", [](const Scene& s) { return compile(s, true); }},
        {"array, made and freed",
         [](const Scene& s) -> Trial {
             return {s.limit.copy / 2, [&] { touch(s.fleet.array<float>(s.shape)); }};
         }},
        {"fill",
         [](const Scene& s) -> Trial {
             return {s.limit.copy / 2, [a = s.array()]() mutable {
                         a.fill(3);
                         touch(a);
                     }};
         }},
        {"copy",
         [](const Scene& s) -> Trial {
             return {s.limit.copy, [a = s.array()] { (void)a.copy(); }};
         }},
        {"copy_from",
         [](const Scene& s) -> Trial {
             return {s.limit.copy, [a = s.array(), b = s.array()]() mutable { b.copy_from(a); }};
         }},
        {"generate",
         [](const Scene& s) -> Trial {
             return {s.limit.load(), [a = s.array()]() mutable { a.generate([](Index y, Index x) { return y + x; }); }};
         }},
        {"assign",
         [](const Scene& s) -> Trial {
             return {s.limit.load(),
                     [a = s.array(), values = std::vector(s.shape.size(), 1.0F)]() mutable { a.assign(values); }};
         }},
        {"read_elements",
         [](const Scene& s) -> Trial {
             return {s.limit.fetch(), [a = s.array(), values = std::vector(s.shape.size(), 1.0F)]() mutable {
                         a.read_elements(0, a.size(), values.data());
                     }};
         }},
        {"gather",
         [](const Scene& s) -> Trial {
             return {s.limit.fetch(), [a = s.array()] { (void)a.gather(); }};
         }},
        {"at",
         [](const Scene& s) -> Trial {
             return {2 * s.limit.launch, [a = s.array()] { (void)a.at(5, 7); }};
         }},
        {"sum",
         [](const Scene& s) -> Trial {
             return {s.limit.copy / 2, [a = s.array()] { (void)a.sum(); }};
         }},
        {"max",
         [](const Scene& s) -> Trial {
             return {s.limit.copy / 2, [a = s.array()] { (void)a.max(); }};
         }},
        {"load", [](const Scene& s) { return load(s, "<f4", "<f4"); }},
        {"load, big-endian", [](const Scene& s) { return load(s, "<f4", ">f4"); }},
        {"load, Fortran order", [](const Scene& s) { return load(s, "False", "True "); }},
        {"save",
         [](const Scene& s) -> Trial {
             return {s.limit.save(), [&s, a = s.array()] { a.save(s.files() / "new/a.npy"); }};
         }},
    };
}

} // namespace clfleet::bench::survey
