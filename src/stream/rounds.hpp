// Deals a stream's chunks among the ranks. Pure.
#pragma once

#include <clfleet/shape.hpp>

#include <span>
#include <vector>

namespace clfleet::stream {

/// Chunks go out in rounds, each rank taking consecutive ones in proportion to its speed in the round before. Rounds
/// start small, to measure, and end small, so that all finish together. None lasts long, since a rank hears of
/// another's failure only between them.
class Rounds {
public:
    /// `devices` counts each rank's; some rank has one.
    Rounds(Index chunks, std::vector<double> devices);

    [[nodiscard]] bool is_over() const { return round_.first == chunks_; }
    [[nodiscard]] Interval round() const { return round_; }
    /// The chunks of each rank in this round.
    [[nodiscard]] std::vector<Interval> shares() const;
    /// Moves on, given the seconds that each rank took.
    void next(std::span<const double> seconds);

private:
    Index chunks_;
    /// With fewer chunks, a round would mostly fill and drain the pipelines.
    Index least_;
    std::vector<double> speeds_;
    Interval round_;
};

} // namespace clfleet::stream
