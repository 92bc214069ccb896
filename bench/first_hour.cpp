// What a new user waits for: the loader, the help, the doctor and the compiler.
#include "runtime/fleet_state.hpp"
#include "workshop.hpp"

#include <dlfcn.h>

namespace clfleet::bench {
namespace {

/// The quickest of many short runs, since the difference of two of these is a few cycles.
template <class Call>
double nanoseconds(const Call& call) {
    constexpr int calls = 100'000;
    double best = 1e9;
    for (int run = 0; run < 200; ++run) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; ++i)
            call();
        best =
            std::min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    return best / calls;
}

void loader(const Run& run) {
    void* library = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (!library)
        throw Error("this benchmark needs libOpenCL.so.1");
    const auto compare = [&]<class Function>(const char* name, Function* ours, const auto& call) {
        auto* direct = reinterpret_cast<Function*>(dlsym(library, name));
        const double through = nanoseconds([&] { call(ours); });
        const double plain = nanoseconds([&] { call(direct); });
        run.report(fmt::format("{}: {:+.2f} ns", name, through - plain), through, "a direct call", plain, "ns");
    };
    cl_device_id device = run.fleet.state()->devices().front()->id();
    cl_uint units = 0;
    compare("clGetDeviceInfo", clGetDeviceInfo,
            [&](auto* get) { get(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr); });
    // The most arguments, and refused at once.
    compare("clEnqueueNDRangeKernel", clEnqueueNDRangeKernel,
            [](auto* enqueue) { enqueue(nullptr, nullptr, 1, nullptr, nullptr, nullptr, 0, nullptr, nullptr); });
}

void first_hour(const Run& run) {
    const Workshop workshop(run);
    const auto time = [&](const char* script) { return workshop.seconds([&] { workshop.shell(script); }); };
    run.report("clfleet --help", 1e3 * time("exec clfleet --help > out"), "the target", 20, "ms");
    run.report("clfleet doctor, with no cache",
               time("rm -rf cache; CLFLEET_CACHE=$PWD/cache POCL_CACHE_DIR=$PWD/cache/pocl CUDA_CACHE_DISABLE=1 "
                    "clfleet doctor > out"),
               "the target", 20, "s");
    workshop.shell("printf '#include <clfleet/clfleet.hpp>\\nint main() { clfleet::Fleet fleet; "
                   "fleet.print(fleet.array<float>(9).sum()); }' > app.cpp");
    run.report("c++ -O2 of a program on clfleet.hpp",
               time("eval c++ -std=c++20 -O2 -c app.cpp -o out $(clfleet config --cflags)"), "the target", 3, "s");
}

const Benchmark loader_benchmark("loader", "a call through the loader and a direct one", loader);
const Benchmark first_hour_benchmark("first-hour", "--help, doctor, and compiling against clfleet.hpp", first_hour);

} // namespace
} // namespace clfleet::bench
