// c = a + b on host arrays, against what one would write by hand; and the cost of tracing.
#include "harness.hpp"

#include "device/program.hpp"
#include "runtime/fleet_state.hpp"

#include <clfleet/clfleet.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

namespace clfleet::bench {
namespace {

constexpr std::string_view source =
#include "stream.cl.inc"
    ;

struct Arrays {
    std::span<float> a, b, c;

    [[nodiscard]] Arrays first(std::size_t count) const { return {a.first(count), b.first(count), c.first(count)}; }
    [[nodiscard]] double gigabytes() const { return 3e-9 * static_cast<double>(c.size_bytes()); }

    void fill() const {
#pragma omp parallel for
        for (std::size_t i = 0; i < c.size(); ++i) {
            a[i] = static_cast<float>(i % 1021);
            b[i] = static_cast<float>(i % 509);
            c[i] = -1;
        }
    }
    /// Spoils the sums, so that the next contender cannot live on them.
    void verify() const {
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < c.size(); ++i)
            wrong += std::exchange(c[i], -1) != a[i] + b[i] ? 1 : 0;
        if (wrong != 0)
            throw Error(fmt::format("{} sums are wrong", wrong));
    }
    void stream(const Kernel& add) const {
        Stream(add.over(c.size()))(in(a, own), in(b, own), out(c, own));
    }
};

/// Plain OpenCL, with the kernel and the buffers made beforehand.
class ByHand {
public:
    ByHand(const Run& run, std::size_t count)
        : device_(*run.fleet.state()->devices().front()),
          add_(device::make_kernel(device_, device::build_program(device_, source, ""), "add")) {
        for (std::size_t i = 0; i < buffers_.size(); ++i) {
            buffers_[i] = device_.allocate(count * sizeof(float), "the baseline");
            queues_[i] = device_.make_queue();
        }
        device_.finish();
        device::set_arguments(add_, buffers_[0].get(), buffers_[1].get(), buffers_[2].get());
    }

    /// Writes, runs and reads each chunk, on three queues in turn.
    void add(const Arrays& arrays, std::size_t chunk) const {
        for (std::size_t first = 0; first < arrays.c.size(); first += chunk) {
            cl_command_queue queue = queues_[first / chunk % queues_.size()].get();
            const std::size_t count = std::min(chunk, arrays.c.size() - first);
            const auto copy = [&](auto enqueue, const device::Buffer& buffer, std::span<float> host) {
                device_.check(enqueue(queue, buffer.get(), CL_FALSE, first * sizeof(float), count * sizeof(float),
                                      &host[first], 0, nullptr, nullptr),
                              "a copy");
            };
            copy(clEnqueueWriteBuffer, buffers_[0], arrays.a);
            copy(clEnqueueWriteBuffer, buffers_[1], arrays.b);
            device_.check(clEnqueueNDRangeKernel(queue, add_.get(), 1, &first, &count, nullptr, 0, nullptr, nullptr),
                          "a launch");
            copy(clEnqueueReadBuffer, buffers_[2], arrays.c);
            clFlush(queue);
        }
        for (const device::Queue& queue : queues_)
            clFinish(queue.get());
    }

private:
    device::Device& device_;
    device::KernelHandle add_;
    std::array<device::Buffer, 3> buffers_;
    std::array<device::Queue, 3> queues_;
};

double seconds_once(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void compare(const Run& run, const std::string& work, const Kernel& add, const Arrays& arrays,
             std::string_view baseline_name, const std::function<void()>& baseline) {
    const int repeats = arrays.gigabytes() < 0.1 ? 51 : run.on_gpu() ? 5 : 15;
    const double ours = run.seconds([&] { arrays.stream(add); }, 2 * repeats - 1);
    arrays.verify();
    const double theirs = run.seconds(baseline, repeats);
    arrays.verify();
    run.report(fmt::format("{}, {} MiB each", work, arrays.c.size_bytes() >> 20), arrays.gigabytes() / ours,
               baseline_name, arrays.gigabytes() / theirs, "GB/s");
}

void array_copies(const Run& run, const Arrays& ordinary) {
    Array<float> array = run.fleet.array<float>(ordinary.a.size());
    const double ours = run.seconds([&] {
        array.assign(ordinary.a);
        array.read_elements(0, array.size(), ordinary.c.data());
    });
    if (!std::ranges::equal(ordinary.a, ordinary.c))
        throw Error("an array came back changed");
    const auto by_hand = [&](const DeviceRows& rows) {
        const std::size_t size = ordinary.a.size_bytes();
        clEnqueueWriteBuffer(rows.queue, rows.buffer, CL_TRUE, 0, size, ordinary.a.data(), 0, nullptr, nullptr);
        clEnqueueReadBuffer(rows.queue, rows.buffer, CL_TRUE, 0, size, ordinary.c.data(), 0, nullptr, nullptr);
    };
    const double theirs = run.seconds([&] { array.on_device(Access::inout, by_hand); }, 3);
    const double gigabytes = ordinary.gigabytes() * 2 / 3;
    run.report("an Array from and to ordinary memory", gigabytes / ours, "write, read", gigabytes / theirs, "GB/s");
}

void over_the_bus(const Run& run, const Kernel& add, const Arrays& ordinary) {
    const std::size_t count = ordinary.c.size();
    const double first_call = seconds_once([&] { ordinary.stream(add); });
    ordinary.verify();
    const ByHand by_hand(run, count);
    run.report("stream, first call with checks and pinning", ordinary.gigabytes() / first_call, "write, run, read",
               ordinary.gigabytes() / seconds_once([&] { by_hand.add(ordinary, count); }), "GB/s");
    ordinary.verify();
    for (const std::size_t size : {count, std::size_t{100} << 18, std::size_t{13'000'001}, std::size_t{10} << 18,
                                   std::size_t{3} << 18, std::size_t{1} << 18}) {
        const Arrays part = ordinary.first(std::min(size, count));
        compare(run, "stream, ordinary arrays", add, part, "write, run, read", [&] { by_hand.add(part, count); });
    }
    if (run.fleet.device_count() == 1)
        array_copies(run, ordinary);
    const PinnedArray<float> a(run.fleet, count);
    const PinnedArray<float> b(run.fleet, count);
    const PinnedArray<float> c(run.fleet, count);
    const Arrays pinned{a, b, c};
    pinned.fill();
    compare(run, "stream, pinned arrays", add, pinned, "16 MiB chunks on three queues",
            [&] { by_hand.add(pinned, 16 << 18); });
}

void host_arrays(const Run& run) {
    const std::size_t count = run.parameter("mib", run.on_gpu() ? 1024 : 256) << 18;
    std::vector<float> a(count);
    std::vector<float> b(count);
    std::vector<float> c(count);
    const Arrays ordinary{a, b, c};
    ordinary.fill();
    const Kernel add = run.fleet.compile(source).kernel("add");
    if (!run.fleet.state()->devices().front()->works_in_host_memory())
        return over_the_bus(run, add, ordinary);
    for (const std::size_t size : {count, count - 12'345}) {
        compare(run, size == count ? "stream, in place" : "stream, in place, odd size", add, ordinary.first(size),
                "an OpenMP loop", [&] {
#pragma omp parallel for simd
                    for (std::size_t i = 0; i < size; ++i)
                        c[i] = a[i] + b[i];
                });
    }
}

/// Tracing cannot be stopped, but it leaves alone the queues that existed before it; so two fleets take turns.
void tracing(const Run& run) {
    constexpr int launches = 20'000;
    const auto job_on = [](const Fleet& fleet) -> std::function<void()> {
        return [fleet, add = fleet.compile(source).kernel("add"), a = fleet.array<float>(256),
                c = fleet.array<float>(256)] {
            for (int i = 0; i < launches; ++i)
                add.over(256)(in(a, own), in(a, own), out(c, own));
            fleet.finish();
        };
    };
    const auto plain = job_on(run.fleet);
    const double before = run.seconds(plain);
    Settings settings = Settings::from_environment();
    settings.trace =
        run.text_parameter("file", (std::filesystem::temp_directory_path() / "clfleet-bench.json").string());
    const auto traced = job_on(Fleet(settings));
    std::array<std::vector<double>, 2> times;
    traced();
    for (int turn = 0; turn < 11; ++turn) {
        times[0].push_back(seconds_once(plain) / launches * 1e6);
        times[1].push_back(seconds_once(traced) / launches * 1e6);
    }
    for (std::vector<double>& each : times)
        std::ranges::sort(each);
    run.report("a brief launch with tracing on", times[1][5], "an untraced fleet", times[0][5], "µs");
    run.report("a brief launch with tracing on", times[1][5], "before tracing began", before / launches * 1e6, "µs");
    if (std::error_code gone; run.text_parameter("file", "").empty())
        std::filesystem::remove(settings.trace, gone);
}

const Benchmark streams{"stream", "c = a + b on host arrays [mib=N]", host_arrays};
const Benchmark traces{"trace", "the cost of tracing a launch-bound job; run it last [file=TRACE]", tracing};

} // namespace
} // namespace clfleet::bench
