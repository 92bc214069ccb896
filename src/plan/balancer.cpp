#include "plan/balancer.hpp"

#include <algorithm>
#include <numeric>

namespace clfleet::plan {
namespace {

/// A model that would do less of the work can hold the others up by more than it saves.
constexpr double least_useful_share = 0.1;
/// New weights move data, so they must promise this much.
constexpr double least_gain = 1.03;
/// A program's first few tiny launches say nothing about its real work.
constexpr double least_seconds_to_judge = 0.005;

} // namespace

Balancer::Balancer(std::span<const std::uint64_t> models, std::span<const double> speeds) {
    std::map<std::uint64_t, std::size_t> numbers;
    std::vector<double> model_speeds;
    for (std::size_t device = 0; device < models.size(); ++device) {
        const std::size_t model = numbers.try_emplace(models[device], numbers.size()).first->second;
        device_counts_.resize(numbers.size());
        model_speeds.resize(numbers.size());
        model_of_.push_back(model);
        ++device_counts_[model];
        model_speeds[model] = std::max(model_speeds[model], speeds[device]);
    }
    mainstay_ = std::ranges::max_element(model_speeds) - model_speeds.begin();
    weights_ = in_proportion_to(model_speeds);
}

std::vector<double> Balancer::in_proportion_to(std::vector<double> speeds) const {
    const auto total = [&] { return std::inner_product(speeds.begin(), speeds.end(), device_counts_.begin(), 0.0); };
    const double of_all = total();
    for (std::size_t model = 0; model < speeds.size(); ++model)
        if (model != mainstay_ && speeds[model] * device_counts_[model] < least_useful_share * of_all)
            speeds[model] = 0;
    const double of_the_useful = total();
    for (double& speed : speeds)
        speed /= of_the_useful;
    return speeds;
}

std::vector<double> Balancer::weights() const {
    std::vector<double> result;
    result.reserve(model_of_.size());
    for (const std::size_t model : model_of_)
        result.push_back(weights_[model]);
    return result;
}

bool Balancer::should_time(std::uint64_t kernel) {
    if (std::ranges::count(weights_, 0.0) + 1 == std::ssize(weights_))
        return false;
    Kernel& known = kernels_[kernel];
    if (++known.launches < known.next_timed)
        return false;
    known.next_timed = known.launches + known.launches / 2;
    return true;
}

Balancer::Cost Balancer::cost_so_far() const {
    Cost total{std::vector<double>(weights_.size())};
    for (const auto& [identity, kernel] : kernels_) {
        if (kernel.timings.size() < 2)
            continue;
        const auto launches = static_cast<double>(kernel.launches);
        total.messages += launches * std::min(kernel.timings[0].messages, kernel.timings[1].messages);
        for (std::size_t model = 0; model < weights_.size(); ++model)
            total.alone[model] += launches * std::min(kernel.timings[0].alone[model], kernel.timings[1].alone[model]);
    }
    return total;
}

double Balancer::seconds_with(std::span<const double> weights, const Cost& cost) const {
    double slowest = 0;
    for (std::size_t model = 0; model < weights.size(); ++model)
        slowest = std::max(slowest, weights[model] * cost.alone[model]);
    const bool undivided = std::ranges::max(weights) == 1;
    return slowest + (undivided ? 0 : cost.messages);
}

bool Balancer::learn(std::uint64_t kernel, std::span<const double> device_seconds, double message_seconds) {
    Cost timing{std::vector<double>(weights_.size()), message_seconds};
    for (std::size_t device = 0; device < model_of_.size(); ++device) {
        const std::size_t model = model_of_[device];
        if (weights_[model] == 0)
            continue;
        // A launch that reached only some devices compares nothing.
        if (device_seconds[device] == 0)
            return false;
        timing.alone[model] = std::max(timing.alone[model], device_seconds[device] / weights_[model]);
    }
    std::vector<Cost>& timings = kernels_[kernel].timings;
    if (timings.size() == 2)
        timings.erase(timings.begin());
    timings.push_back(std::move(timing));

    const Cost cost = cost_so_far();
    const double present = seconds_with(weights_, cost);
    if (present < least_seconds_to_judge)
        return false;
    std::vector<double> speeds(weights_.size());
    for (std::size_t model = 0; model < speeds.size(); ++model)
        speeds[model] = weights_[model] == 0 ? 0 : 1 / cost.alone[model];
    std::vector<double> mainstay_only(speeds.size());
    mainstay_only[mainstay_] = 1.0 / device_counts_[mainstay_];
    std::vector<double> best = in_proportion_to(speeds);
    if (seconds_with(mainstay_only, cost) <= seconds_with(best, cost))
        best = mainstay_only;
    if (seconds_with(best, cost) * least_gain > present)
        return false;

    weights_ = std::move(best);
    // Each kernel's next launch moves its arrays, so the one after is the first worth timing.
    for (auto& [identity, each] : kernels_)
        each = {each.launches, std::max(each.next_timed, each.launches + 2)};
    return true;
}

} // namespace clfleet::plan
