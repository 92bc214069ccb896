// distributedCL.h, from the first rank to the last, which may be the same.
#include "survey.hpp"

#include "runtime/fleet_state.hpp"

#include <distributedCL.h>

namespace clfleet::bench::survey {
namespace {

struct Stage {
    explicit Stage(const Scene& scene)
        : device(*scene.fleet.state()->devices().front()), last(scene.fleet.ranks() - 1),
          count(static_cast<int>(scene.shape.size())), from(device.allocate(bytes(), "the survey")),
          to(device.allocate(bytes(), "the survey")), barrier(dcl.CreateBarrier<float>(count, 1, device.context())) {}

    [[nodiscard]] std::size_t bytes() const { return count * sizeof(float); }

    device::Device& device;
    int last;
    int count;
    device::Buffer from;
    device::Buffer to;
    distCL::distributedCL dcl{nullptr, nullptr};
    cl_command_queue queue = device.queue();
    data_barrier<float> barrier;
};

Feature feature(const std::string& name, double (*limit)(const Limits&), cl_int (*call)(Stage&)) {
    return {"distributedCL, " + name, [=](const Scene& s) -> Trial {
                return {limit(s.limit), [call, stage = std::make_shared<Stage>(s)] {
                            device::check(call(*stage), "a call of distributedCL");
                            device::check(stage->dcl.Finish(stage->queue), "Finish");
                        }};
            }};
}

cl_int write(Stage& s) {
    return s.dcl.EnqueueWriteBuffer(s.queue, s.to.get(), CL_TRUE, 0, s.count, &s.barrier, 0, nullptr, nullptr, nullptr,
                                    0, {s.last});
}

cl_int read(Stage& s) {
    return s.dcl.EnqueueReadBuffer(s.queue, s.from.get(), CL_TRUE, 0, s.count, &s.barrier, 0, nullptr, nullptr, nullptr,
                                   0, {s.last});
}

cl_int copy(Stage& s) {
    return s.dcl.EnqueueCopyBuffer(s.queue, s.from.get(), s.to.get(), 0, 0, s.bytes(), 0, nullptr, nullptr, nullptr, 0,
                                   {s.last});
}

cl_int fill(Stage& s) {
    const float value = 3;
    return s.dcl.EnqueueFillBuffer(s.queue, s.to.get(), &value, sizeof value, 0, s.bytes(), 0, nullptr, nullptr,
                                   nullptr, 0, {s.last});
}

/// The first rank changes one element in every `stride`.
template <int stride>
cl_int synchronize(Stage& s) {
    for (int i = 0; s.dcl.world_rank == 0 && i < s.count; i += stride)
        s.barrier.data[i] += 1;
    return s.dcl.SynchronizeBarrier(&s.barrier);
}

cl_int create_and_write(Stage& s) {
    s.barrier = s.dcl.CreateBarrier<float>(s.count, 1, s.device.context());
    return write(s);
}

} // namespace

std::vector<Feature> distributed_features() {
    const auto load = [](const Limits& limit) { return limit.load(); };
    const auto on_device = [](const Limits& limit) { return limit.copy; };
    const auto on_host = [](const Limits& limit) { return limit.host; };
    return {
        feature("write", load, write),
        feature(
            "read", [](const Limits& limit) { return limit.fetch(); }, read),
        feature("copy", on_device, copy),
        feature("fill", on_device, fill),
        feature("create and write", load, create_and_write),
        feature("synchronize few", on_host, synchronize<1'000'003>),
        feature("synchronize many", on_host, synchronize<101>),
    };
}

} // namespace clfleet::bench::survey
