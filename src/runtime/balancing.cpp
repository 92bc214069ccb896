#include "runtime/balancing.hpp"

#include "device/program.hpp"
#include "runtime/packet.hpp"

#include <algorithm>
#include <numeric>

namespace clfleet::runtime {
namespace {

using device::Clock;
using device::seconds_since;

constexpr std::string_view probe_source =
#include "runtime/speed_probe.cl.inc"
    ;

/// Bytes a second.
double probe_speed(FleetState& fleet, std::size_t device_number) {
    device::Device& device = *fleet.devices()[device_number];
    const device::KernelHandle& kernel = fleet.own_kernel(device_number, probe_source, "speed_probe", "");
    // Enough to outweigh a launch's latency on a GPU, yet over in milliseconds on one core.
    const std::uint64_t wanted = device.info().kind == DeviceKind::cpu ? 16 << 20 : 128 << 20;
    const device::Buffer buffer = device.allocate(std::min(wanted, device.info().largest_buffer), "a trial of speed");
    device::set_arguments(kernel, buffer.get());
    const std::size_t items = buffer.size() / sizeof(cl_float4);
    double fastest = 0;
    for (int trial = 0; trial < 3; ++trial) {
        const Clock::time_point start = Clock::now();
        device.commands().launch(kernel.get(), items, 0, "launching a trial of speed");
        device.finish();
        fastest = std::max(fastest, static_cast<double>(buffer.size()) / seconds_since(start));
    }
    return fastest;
}

} // namespace

std::optional<plan::Balancer> make_balancer(FleetState& fleet) {
    std::vector<std::uint64_t> models;
    for (const Member& member : fleet.members())
        models.push_back(member.model);
    if (!fleet.settings().weights.empty() || std::ranges::count(models, models.front()) == std::ssize(models))
        return {};
    std::vector<double> speeds(fleet.devices().size());
    fleet.together([&] {
        for (std::size_t i = 0; i < speeds.size(); ++i)
            speeds[i] = probe_speed(fleet, i);
    });
    return plan::Balancer(models, concatenate_ranks(fleet.channel(), speeds));
}

Stopwatch::Stopwatch(FleetState& fleet, Work& inner)
    : WorkWrapper(inner), fleet_(fleet), device_seconds_(fleet.devices().size()) {
    fleet.finish();
    start_ = Clock::now();
}

void Stopwatch::enqueue(const Piece& piece) {
    piece.device.finish();
    const Clock::time_point start = Clock::now();
    inner().enqueue(piece);
    piece.device.finish();
    device_seconds_[piece.device_number] += seconds_since(start);
}

bool Stopwatch::report(plan::Balancer& balancer, std::uint64_t kernel) {
    const double elsewhere = seconds_since(start_) - std::reduce(device_seconds_.begin(), device_seconds_.end());
    // The least, since the other ranks' figures include waiting for the slowest.
    const double message_seconds = std::ranges::min(fleet_.allgather(elsewhere));
    return balancer.learn(kernel, concatenate_ranks(fleet_.channel(), device_seconds_), message_seconds);
}

} // namespace clfleet::runtime
