#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace clfleet::plan {

/// Chooses the weights of unequal devices from timed launches. Every rank feeds it the same figures, and so gets the
/// same weights. Devices of one model always share a weight; a model that does not repay its messages gets 0 for good.
class Balancer {
public:
    /// Each device's model, and a first estimate of its speed.
    Balancer(std::span<const std::uint64_t> models, std::span<const double> speeds);

    /// For each device; they sum to 1.
    [[nodiscard]] std::vector<double> weights() const;
    /// Counts a launch of the kernel, and says whether to time it. Ever fewer are.
    [[nodiscard]] bool should_time(std::uint64_t kernel);
    /// Takes each device's seconds in a timed launch, 0 if it had no piece, and those spent on messages.
    /// Returns whether the weights changed.
    bool learn(std::uint64_t kernel, std::span<const double> device_seconds, double message_seconds);

private:
    /// Seconds that one device of each model would take for the whole of some work.
    struct Cost {
        std::vector<double> alone;
        double messages = 0;
    };
    struct Kernel {
        std::uint64_t launches = 0;
        std::uint64_t next_timed = 2;
        /// The last two; the quicker counts, since disturbances only ever add time.
        std::vector<Cost> timings;
    };

    [[nodiscard]] Cost cost_so_far() const;
    [[nodiscard]] double seconds_with(std::span<const double> weights, const Cost& cost) const;
    [[nodiscard]] std::vector<double> in_proportion_to(std::vector<double> speeds) const;

    std::vector<std::size_t> model_of_;
    std::vector<int> device_counts_;
    /// Of one device of each model.
    std::vector<double> weights_;
    /// The fastest model by the first estimate. No run of bad timings takes it out of use.
    std::size_t mainstay_ = 0;
    std::map<std::uint64_t, Kernel> kernels_;
};

} // namespace clfleet::plan
