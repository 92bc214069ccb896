#include "model.hpp"

#include <algorithm>
#include <cmath>

namespace clfleet::bench::scaling {
namespace {

/// A loop that swaps two arrays makes a few plans and then replays them. They are charged to a short job.
constexpr double plans_a_step = 4.0 / 1000;
/// The engine exchanges for several passes at once only if two such widened slabs fit in this.
constexpr double deep_halo_bytes = 64 << 20;

} // namespace

Line Line::fit(const Samples& samples) {
    // Least squares for fixed * u + each * v = 1, where u = 1 / seconds and v = size / seconds.
    double u = 0, v = 0, uu = 0, uv = 0, vv = 0;
    for (const auto [size, seconds] : samples) {
        u += 1 / seconds;
        v += size / seconds;
        uu += 1 / (seconds * seconds);
        uv += size / (seconds * seconds);
        vv += size * size / (seconds * seconds);
    }
    const double determinant = uu * vv - uv * uv;
    const Line line{(u * vv - v * uv) / determinant, (v * uu - u * uv) / determinant};
    return line.fixed < 0 ? Line{0, v / vv} : line.each < 0 ? Line{u / uu, 0} : line;
}

double Line::worst_error(const Samples& samples) const {
    double worst = 0;
    for (const auto [size, seconds] : samples)
        worst = std::max(worst, std::abs((*this)(size) / seconds - 1));
    return worst;
}

Model::Model(const Measurements& measured, const JobSamples& samples, Network network)
    : job_(samples.job), pass_(samples.pass), step_(Line::fit(samples.steps)), copy_(Line::fit(measured.copies)),
      plan_(Line::fit(measured.plans)), network_(network) {}

/// One exchange and the `steps` that it allows: one after the other, or with the interior hiding the exchange.
double Model::round_seconds(double rows, double neighbours, double steps) const {
    const double bytes = neighbours * steps * job_.row_bytes();
    const double exchange = copy_(bytes) + network_.latency + bytes / network_.bandwidth;
    // Passes before a round's last also compute rows that the later ones need: this many at each end, on average.
    const double repeated = (steps - pass_) / 2;
    const auto compute = [&](double count) { return steps * step_(count + 2 * repeated); };
    const double in_turn = exchange + compute(rows);
    const double interior = rows - neighbours * steps;
    return interior <= 0 ? in_turn
                         : std::min(in_turn, std::max(exchange, compute(interior)) + neighbours * compute(steps));
}

double Model::step_seconds(double rows, int devices) const {
    if (devices == 1)
        return step_(rows);
    const auto with_depth = [&](double steps) { return round_seconds(rows, std::min(devices - 1, 2), steps) / steps; };
    const double deepest =
        job_.code == Job::Code::kernel ? 1 : std::min(rows, (deep_halo_bytes / (2 * job_.row_bytes()) - rows) / 2);
    double best = with_depth(pass_);
    for (int passes = 2; passes * pass_ <= deepest; passes *= 2)
        best = std::min(best, with_depth(passes * pass_));
    return best + plans_a_step * plan_(devices);
}

double Model::efficiency(double rows, int devices) const {
    return step_.each * rows / step_seconds(rows, devices);
}

Index Model::rows_for(double wanted) const {
    Index rows = 1;
    while (rows < Index{1} << 30 && efficiency(static_cast<double>(rows), most_devices) < wanted)
        rows += 1 + rows / 100;
    return rows;
}

double Model::rate(int devices) const {
    const int busy = static_cast<int>(std::min<Index>(devices, job_.side));
    return static_cast<double>(job_.slab(job_.side).size()) /
           step_seconds(std::ceil(static_cast<double>(job_.side) / busy), busy);
}

} // namespace clfleet::bench::scaling
