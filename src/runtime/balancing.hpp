#pragma once

#include "device/wait.hpp"
#include "plan/balancer.hpp"
#include "runtime/task.hpp"

#include <optional>
#include <vector>

namespace clfleet::runtime {

/// A balancer that starts from a short trial on each device; none if the devices are all alike or the user has fixed
/// the weights. Collective.
std::optional<plan::Balancer> make_balancer(FleetState& fleet);

/// Wraps the work of one launch, running its pieces one at a time by the clock.
class Stopwatch final : public WorkWrapper {
public:
    /// Collective; waits for all devices.
    Stopwatch(FleetState& fleet, Work& inner);

    void enqueue(const Piece& piece) override;
    /// After the launch: tells the balancer all ranks' times, and returns whether the weights changed. Collective.
    bool report(plan::Balancer& balancer, std::uint64_t kernel);

private:
    FleetState& fleet_;
    std::vector<double> device_seconds_;
    device::Clock::time_point start_;
};

} // namespace clfleet::runtime
