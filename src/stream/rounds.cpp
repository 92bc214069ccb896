#include "stream/rounds.hpp"

#include "plan/cut.hpp"

#include <algorithm>
#include <numeric>

namespace clfleet::stream {
namespace {

constexpr Index least_chunks_for_a_device = 4;
constexpr double shortest_seconds = 0.05;
constexpr double longest_seconds = 2;

double sum(std::span<const double> values) {
    return std::reduce(values.begin(), values.end());
}

} // namespace

Rounds::Rounds(Index chunks, std::vector<double> devices)
    : chunks_(chunks), least_(least_chunks_for_a_device * static_cast<Index>(sum(devices))),
      speeds_(std::move(devices)), round_{0, speeds_.size() == 1 || chunks < 2 * least_ ? chunks : least_} {}

std::vector<Interval> Rounds::shares() const {
    const plan::Shares dealer(speeds_, {});
    std::vector<Interval> shares;
    for (int rank = 0; rank < std::ssize(speeds_); ++rank) {
        const Interval share = dealer.home(round_.size(), rank, rank + 1);
        shares.push_back({round_.first + share.first, round_.first + share.last});
    }
    return shares;
}

void Rounds::next(std::span<const double> seconds) {
    const std::vector<Interval> done = shares();
    for (std::size_t rank = 0; rank < done.size(); ++rank)
        if (!done[rank].empty())
            speeds_[rank] = static_cast<double>(done[rank].size()) / std::max(seconds[rank], 1e-9);
    const Index rest = chunks_ - round_.last;
    const auto chunks_in = [&](double time) { return static_cast<Index>(sum(speeds_) * time); };
    const Index tapered = rest <= chunks_in(shortest_seconds) ? rest : rest - rest / 4;
    const Index size = std::max(std::min({tapered, 4 * round_.last, chunks_in(longest_seconds)}), least_);
    round_ = {round_.last, rest - size < least_ ? chunks_ : round_.last + size};
}

} // namespace clfleet::stream
