#include "survey.hpp"

#include "device/copy.hpp"
#include "kernels/plain.hpp"
#include "runtime/fleet_state.hpp"

#include <cstring>
#include <fstream>

namespace clfleet::bench::survey {

const std::string_view kernels =
#include "survey/survey.cl.inc"
    ;

namespace {

double launch_seconds(const Run& run, const device::Device& device, const device::Buffer& buffer) {
    constexpr int launches = 200;
    Plain plain(device, kernels);
    cl_kernel kernel = plain.kernel("nothing");
    cl_mem memory = buffer.get();
    device.check(clSetKernelArg(kernel, 0, sizeof memory, &memory), "clSetKernelArg");
    const auto many = [&] {
        for (int i = 0; i < launches; ++i)
            plain.enqueue(kernel, 1, 1, {});
        plain.finish();
    };
    return run.seconds(many) / launches;
}

double host_copy_seconds(const Run& run, std::span<const std::byte> from) {
    constexpr std::size_t piece = 1 << 20;
    std::vector<std::byte> to(from.size());
    const auto threads = static_cast<int>(run.fleet.state()->host_threads());
    return run.seconds([&] {
#pragma omp parallel for num_threads(threads) if (from.size() > piece)
        for (std::size_t first = 0; first < from.size(); first += piece)
            std::memcpy(&to[first], &from[first], std::min(piece, from.size() - first));
    });
}

Limits measure_limits(const Scene& scene) {
    const Run& run = scene.run;
    device::Device& device = *run.fleet.state()->devices().front();
    const std::size_t size = scene.shape.size() * sizeof(float);
    const device::Buffer from = device.allocate(size, "the survey");
    const device::Buffer to = device.allocate(size, "the survey");
    const device::PinnedPool::Block pinned = device.pinned().pin(size);
    const auto finished = [&](const auto& enqueue) {
        return run.seconds([&] {
            enqueue();
            device.check(clFinish(device.queue()), "clFinish");
        });
    };
    const auto link = [&](device::Direction direction) {
        return finished([&] {
            device::enqueue_copy(device.queue(), from.get(), {0, size}, pinned.bytes().data(), direction, nullptr);
        });
    };
    Limits limit{.launch = launch_seconds(run, device, from), .up = link(device::Direction::up)};
    limit.down = link(device::Direction::down);
    limit.host = host_copy_seconds(run, pinned.bytes());
    limit.copy = finished([&] {
        device.check(clEnqueueCopyBuffer(device.queue(), from.get(), to.get(), 0, 0, size, 0, nullptr, nullptr),
                     "clEnqueueCopyBuffer");
    });
    // A CPU driver copies on one core, and its kernels run on all.
    if (!run.on_gpu())
        limit.copy = limit.up = limit.down = std::max(limit.host, limit.launch);
    if (run.fleet.ranks() == 1)
        limit.write = scene.files().seconds([&] {
            std::ofstream(scene.files() / "out").write(reinterpret_cast<const char*>(pinned.bytes().data()), size);
        });
    return limit;
}

Index smooth_odd_from(Index length) {
    for (length |= 1;; length += 2) {
        Index rest = length;
        for (const int factor : {3, 5, 7, 11})
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return length;
    }
}

void open_device() {
    cl_device_id id = nullptr;
    const char* wanted = std::getenv("CLFLEET_DEVICES");
    const cl_device_type kind = wanted && std::string_view(wanted) == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
    std::array<cl_platform_id, 16> platforms{};
    cl_uint count = 0;
    clGetPlatformIDs(platforms.size(), platforms.data(), &count);
    for (cl_uint i = 0; i < count && !id; ++i)
        clGetDeviceIDs(platforms[i], kind, 1, &id, nullptr);
    cl_int status = CL_SUCCESS;
    const device::Context context(clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status));
    device::check(status, "clCreateContext");
    const device::Queue queue(clCreateCommandQueue(context.get(), id, 0, nullptr));
}

const Child bare_opencl("opencl", open_device);

} // namespace

Scene::Scene(const Run& run, const Shape& shape, Index count) : run(run), fleet(run.fleet), shape(shape), count(count) {
    limit = measure_limits(*this);
}

Array<float> Scene::array(const Fleet& fleet, const Shape& shape) {
    auto values = fleet.array<float>(shape);
    values.generate([](Index i) { return i % 1021; });
    return values;
}

const Fleet& Scene::pair() const {
    if (!pair_) {
        Settings settings = Settings::from_environment();
        settings.devices = fmt::format("{0},{0}", fleet.state()->devices().front()->info().index);
        settings.quiet = true;
        pair_.emplace(settings);
    }
    return *pair_;
}

Shape Scene::smooth_shape() const {
    const Index rows = smooth_odd_from(shape[0]);
    return {rows, smooth_odd_from(shape.size() / rows)};
}

const Workshop& Scene::files() const {
    if (!files_)
        fs::create_directory(files_.emplace(run) / "new");
    return *files_;
}

void Scene::clear_new_files() const {
    if (files_)
        for (const fs::path& file : fs::directory_iterator(*files_ / "new"))
            fs::remove_all(file);
}

double Scene::start_up() const {
    static const double seconds = files().seconds([&] {
        files().shell(
            fmt::format("CLFLEET_DEVICES={} exec clfleet-bench --child opencl", run.on_gpu() ? "gpu" : "cpu"));
    });
    return seconds;
}

double Scene::bare_process() const {
    static const double seconds = files().seconds([&] { files().shell("exec env true"); });
    return seconds;
}

} // namespace clfleet::bench::survey
