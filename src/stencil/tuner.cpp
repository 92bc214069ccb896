#include "stencil/tuner.hpp"

#include "runtime/fleet_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

namespace clfleet::stencil {
namespace {

/// Long enough to time reliably.
constexpr double trial_seconds = 0.02;
/// A kernel that no cache holds, until one has been seen to take longer.
constexpr double usual_build_seconds = 2;

} // namespace

Tuner::Tuner(Fleet fleet, const Problem& problem, Stepper& stepper, Clock clock)
    : fleet_(std::move(fleet)), problem_(problem), stepper_(stepper), clock_(std::move(clock)),
      cache_(fleet_.state()->settings()), slices_each_(divide_up(problem.slices(), fleet_.device_count())),
      search_({}, {}, true), build_seconds_(usual_build_seconds) {
    for (const auto& device : fleet_.state()->devices()) {
        targets_.push_back(describe(*device));
        choices_.push_back(choose_tilings(problem, targets_.back(), slices_each_));
    }
    agree();
    search_ = first_search();
    record_key_ = record_key();
    const auto recall = [&](const std::string& key) {
        return fleet_.broadcast(fleet_.rank() == 0 ? cache_.load(key).value_or("") : "");
    };
    search_.restore(recall(record_key_));
    // A first kernel that comes from the cache says nothing about how long the next would take to build.
    build_seconds_ = std::max(build_seconds_, std::strtod(recall(build_key()).c_str(), nullptr));
    step_seconds_ = agreed_[search_.best().choice].seconds;
}

std::vector<double> Tuner::time_each_rank(const std::function<void()>& work) const {
    const auto start = clock_();
    work();
    return fleet_.state()->allgather(std::chrono::duration<double>(clock_() - start).count());
}

double Tuner::time_together(const std::function<void()>& work) const {
    return std::ranges::max(time_each_rank(work));
}

/// Of a small message. What a rank that comes early waits longer, one that comes late waits less.
double Tuner::measure_latency() const {
    const std::vector<double> waits = time_each_rank([&] { (void)fleet_.state()->allgather(char{}); });
    return std::accumulate(waits.begin(), waits.end(), 0.0) / static_cast<double>(waits.size());
}

/// Devices of different kinds have different lists; a short list repeats its last entry.
void Tuner::agree() {
    struct Offer {
        std::size_t count = 0;
        std::array<Agreed, most_choices> choices;

        void merge(const Offer& other) {
            for (std::size_t i = 0; i < most_choices; ++i)
                choices[i] = {count == 0 ? other.choices[i].steps : std::min(choices[i].steps, other.choices[i].steps),
                              std::max(choices[i].seconds, other.choices[i].seconds)};
            count = std::max(count, other.count);
        }
    };
    Offer mine;
    for (const std::vector<Choice>& list : choices_) {
        Offer offer{list.size()};
        for (std::size_t i = 0; i < most_choices; ++i) {
            const Choice& choice = list[std::min(i, list.size() - 1)];
            offer.choices[i] = {choice.tiling.steps, choice.seconds};
        }
        mine.merge(offer);
    }
    Offer all;
    for (const Offer& offer : fleet_.state()->allgather(mine))
        all.merge(offer);
    agreed_.assign(all.choices.begin(), all.choices.begin() + all.count);
    built_.resize(all.count);
    for (std::vector<Choice>& list : choices_)
        list.resize(all.count, Choice(list.back()));
}

/// Rounds of several passes need buffers between them. That suits only small grids, but only those wait for halos.
int Tuner::most_passes(int choice) const {
    Index room = Index{64} << 20;
    for (const runtime::Member& member : fleet_.state()->members())
        room = std::min(room, static_cast<Index>(member.largest_buffer / 4));
    const Index spare_slices = room / (2 * problem_.slice_size() * problem_.cell_bytes(true)) - slices_each_;
    const Index deepest = std::min({spare_slices / 2, slices_each_, Index{4096}});
    const Index each = problem_.halo(agreed_[choice].steps);
    return fleet_.device_count() == 1 || each == 0 ? 1 : static_cast<int>(std::max<Index>(deepest / each, 1));
}

/// Starts with the halo whose repeated work best balances the wait for an exchange.
Search Tuner::first_search() const {
    std::vector<int> limits(agreed_.size());
    for (int choice = 0; choice < std::ssize(limits); ++choice)
        limits[choice] = most_passes(choice);
    // A guess at what the devices lose in any case, and the time on the network, which the interior can hide.
    const double stall_seconds = fleet_.ranks() > 1 ? 600e-6 : 60e-6;
    const double network_seconds = limits[0] > 1 ? 2 * measure_latency() : 0;
    const auto step_seconds = [&](Tuning tuning) {
        const Index steps = Index{tuning.passes} * agreed_[0].steps;
        const double computing = agreed_[0].seconds * static_cast<double>(steps);
        const double depth = static_cast<double>(problem_.halo(steps)) / static_cast<double>(slices_each_);
        const double hidden = tuning.overlap ? computing * std::max(1 - 2 * depth, 0.0) : 0;
        // Edges that run apart repeat the interior's work as well as the neighbours'.
        const double repeated = computing * depth * (tuning.overlap && tuning.passes > 1 ? 3 : 1);
        return (stall_seconds + std::max(network_seconds - hidden, 0.0) + repeated) / static_cast<double>(steps);
    };
    Tuning start;
    for (int passes = 2; passes <= limits[0]; passes *= 2)
        for (const bool overlap : {false, true})
            if (const Tuning tuning{.passes = passes, .overlap = overlap}; step_seconds(tuning) < step_seconds(start))
                start = tuning;
    return {start, limits, fleet_.device_count() == 1};
}

std::string Tuner::record_key() const {
    runtime::FleetState& fleet = *fleet_.state();
    // The first guess at the depth stands for the link.
    std::string key = fmt::format("stencil tuning {} {}", identify(problem_), search_.best().passes);
    for (const runtime::Member& member : fleet.members())
        key += fmt::format("|{} {} {}", member.model, member.rank, fleet.channel().host_of(member.rank));
    for (const Choice& choice : choices_.front())
        key += fmt::format("|{} {}", choice.tiling.text(), choice.tiling.items);
    return key;
}

Schedule Tuner::schedule(Tuning tuning) const {
    Schedule result{.round_steps = Index{tuning.passes} * agreed_[tuning.choice].steps, .overlap = tuning.overlap};
    for (const std::vector<Choice>& list : choices_)
        result.tilings.push_back(list[tuning.choice].tiling);
    return result;
}

void Tuner::follow(Tuning tuning) {
    const auto build = [&] { stepper_.follow(schedule(tuning)); };
    if (built_[tuning.choice])
        return build();
    if (const double seconds = time_together([&] { fleet_.together(build); }); seconds > build_seconds_) {
        build_seconds_ = seconds;
        if (fleet_.rank() == 0)
            cache_.store(build_key(), std::to_string(std::llround(seconds)));
    }
    built_[tuning.choice] = true;
    if (!std::ranges::min(fleet_.state()->allgather(char{stepper_.can_launch()}))) {
        simplify(tuning.choice);
        fleet_.together(build);
    }
}

/// For a choice whose kernel turned out too large for some device.
void Tuner::simplify(int choice) {
    for (std::size_t number = 0; number < targets_.size(); ++number)
        choices_[number][choice].tiling = direct_tiling(problem_, targets_[number]);
    agreed_[choice].steps = 1;
}

void Tuner::begin(Index steps) {
    earlier_steps_ += std::exchange(certain_steps_, 0);
    if (steps > 1)
        return follow(search_.best());
    // A GPU takes a single step as fast with the kernel that is the quickest to build.
    Schedule single = schedule(search_.best());
    for (std::size_t number = 0; number < targets_.size(); ++number)
        if (!targets_[number].cpu)
            single.tilings[number] = direct_tiling(problem_, targets_[number]);
    fleet_.together([&] { stepper_.follow(single); });
}

/// A round to warm up, and then at least two.
Index Tuner::trial_steps(Tuning tuning) const {
    const Index round = Index{tuning.passes} * agreed_[tuning.choice].steps;
    return round * (3 + static_cast<Index>(trial_seconds / step_seconds_) / round);
}

std::optional<Tuning> Tuner::affordable_trial(Index available) const {
    const double left =
        tuning_allowance(static_cast<double>(earlier_steps_ + certain_steps_) * step_seconds_) - spent_seconds_;
    for (const Tuning tuning : search_.untried()) {
        // At worst, a neighbour should be half as slow again.
        const double cost = 0.5 * static_cast<double>(trial_steps(tuning)) * step_seconds_ +
                            (built_[tuning.choice] ? 0 : build_seconds_);
        if (cost <= left && trial_steps(tuning) <= available)
            return tuning;
    }
    return {};
}

double Tuner::time_steps(Tuning tuning, const Advance& advance) {
    follow(tuning);
    const Index round = stepper_.schedule().round_steps;
    const Index timed = trial_steps(tuning) - round;
    advance(round);
    fleet_.finish();
    const double seconds = time_together([&] {
        advance(timed);
        fleet_.finish();
    });
    return seconds / static_cast<double>(timed);
}

Index Tuner::explore(Index available, Index certain, const Advance& advance) {
    const Index start = stepper_.next_step();
    const auto taken = [&] { return stepper_.next_step() - start; };
    certain_steps_ = certain;
    // The model knows nothing of a slow link, so it may put the allowance far too low. Timing what runs anyway costs
    // only two waits, which are nothing in a run of a dozen rounds.
    if (const Index steps = trial_steps(search_.best());
        !measured_ && !search_.untried().empty() && steps <= available && 4 * steps <= earlier_steps_ + certain) {
        step_seconds_ = time_steps(search_.best(), advance);
        measured_ = true;
    }
    while (const std::optional<Tuning> trial = measured_ ? affordable_trial(available - taken()) : std::nullopt) {
        const double worth = static_cast<double>(trial_steps(*trial)) * step_seconds_;
        double seconds = 0;
        spent_seconds_ += time_together([&] { seconds = time_steps(*trial, advance); }) - worth;
        if (search_.record(*trial, seconds / step_seconds_))
            step_seconds_ = seconds;
        follow(search_.best());
        if (fleet_.rank() == 0)
            cache_.store(record_key_, search_.save());
    }
    return taken();
}

} // namespace clfleet::stencil
