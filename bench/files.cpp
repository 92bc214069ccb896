// Files in the page cache: .npy arrays against NumPy, and a whole `heat step` process against cat.
#include "device/status.hpp"
#include "workshop.hpp"

#include <clfleet/use.hpp>

#include <fmt/core.h>

#include <fstream>

namespace clfleet::bench {
namespace {

constexpr const char* time_numpy = R"(
/usr/bin/python3 -c 'import numpy' 2>/dev/null && PATH=/usr/bin
python3 > times -c '
import numpy, os, time
def median(work):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        kept = work()
        times.append(time.perf_counter() - start)
        del kept
        if os.path.exists("out.npy"):
            os.remove("out.npy")
    return sorted(times)[1]
array = numpy.load("in.npy")
print(median(lambda: numpy.load("in.npy")), median(lambda: numpy.save("out.npy", array)))
')";

/// Seconds for one blocking OpenCL call that copies the array from, and to, ordinary memory that is already in use.
std::pair<double, double> plain_copies(const Run& run, const Array<float>& array) {
    std::vector<float> host(array.size());
    std::pair<double, double> seconds;
    array.on_device(Access::inout, [&](const DeviceRows& rows) {
        const std::size_t offset = rows.offset * sizeof(float);
        const std::size_t size = rows.rows.size() * array.shape().row_size() * sizeof(float);
        const auto time = [&](auto enqueue, const char* name) {
            const auto copy = [&] {
                device::check(enqueue(rows.queue, rows.buffer, CL_TRUE, offset, size, host.data(), 0, nullptr, nullptr),
                              name);
                device::check(clFinish(rows.queue), "clFinish");
            };
            return run.seconds(copy, Workshop::repeats);
        };
        seconds.second += time(clEnqueueReadBuffer, "clEnqueueReadBuffer");
        seconds.first += time(clEnqueueWriteBuffer, "clEnqueueWriteBuffer");
    });
    return seconds;
}

void npy(const Run& run) {
    const Workshop workshop(run);
    const Index mib = run.parameter("mib", run.on_gpu() ? 4096 : 1024);
    auto array = run.fleet.array<float>({mib * 16, 16384});
    array.generate([](Index i) { return i; });
    array.save(workshop / "in.npy");
    workshop.shell("sync in.npy"); // so that the disk is idle during the timings

    const double load = workshop.seconds([&] {
        const AnyArray loaded = run.fleet.load(workshop / "in.npy");
        run.fleet.finish();
    });
    const double save = workshop.seconds([&] { array.save(workshop / "out"); });
    const auto [upload, download] = plain_copies(run, array);
    workshop.shell(time_numpy);
    double numpy_load = 0;
    double numpy_save = 0;
    std::ifstream(workshop / "times") >> numpy_load >> numpy_save;

    const double gigabytes = 1e-9 * array.size() * sizeof(float);
    run.report(fmt::format(".npy load, {} MiB", mib), gigabytes / load, "numpy.load and an OpenCL write",
               gigabytes / (numpy_load + upload), "GB/s");
    run.report(fmt::format(".npy save, {} MiB", mib), gigabytes / save, "an OpenCL read and numpy.save",
               gigabytes / (download + numpy_save), "GB/s");
}

void heat_process(const Run& run) {
    const Workshop workshop(run);
    const Index side = run.parameter("side", run.on_gpu() ? 16384 : 2048);
    const Index steps = run.parameter("steps", 1000);
    workshop.shell(fmt::format("clfleet heat make {} --binary -o in && sync in", side));
    const double cat = workshop.seconds([&] { workshop.shell("cat in > out"); });
    for (const char* files : {"-i in -o out", "< in > out"}) {
        const double step = workshop.seconds(
            [&] { workshop.shell(fmt::format("CLFLEET_QUIET=1 clfleet heat step 0.1 {} --binary {}", steps, files)); });
        run.report(fmt::format("heat step {}², {} steps, {}", side, steps, files), step,
                   fmt::format("2 s and twice cat's {:.3g} s", cat), 2 + 2 * cat, "s");
    }
}

const Benchmark npy_benchmark("npy", ".npy load and save (mib=, folder=)", npy);
const Benchmark heat_benchmark("heat-process", "the whole `heat step` process (side=, steps=, folder=)", heat_process);

} // namespace
} // namespace clfleet::bench
