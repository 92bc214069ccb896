#include "rules.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace clfleet::heat {
namespace {

constexpr std::string_view exact_rule =
#include "heat/exact.cl.inc"
    ;
constexpr std::string_view scales_rule =
#include "heat/scales.cl.inc"
    ;
constexpr std::string_view fast_rule =
#include "heat/fast.cl.inc"
    ;
constexpr std::string_view insulators_rule =
#include "heat/insulators.cl.inc"
    ;

/// The reference's weights of a cell itself and of each neighbour.
struct Weights {
    float inner;
    float outer;
};

/// The fast rule is (ratio * cell + neighbours) * scale, with a scale for each number of neighbours that conduct.
struct Coefficients {
    float ratio = 0;
    std::array<float, 5> scales{};
};

/// A step of the reference multiplies an even temperature by a gain that misses 1 by the rounding of its weight, and
/// over thousands of steps that is nearly all of its error. Plainly rounded coefficients would add an unrelated drift
/// of the same size. So this searches the ratios next to inner / outer for one whose scales give nine tenths of the
/// reference's drift: close to its results, and no further than they are from the true ones. There are none if the
/// reference drifts so little that their own miss would show.
std::optional<Coefficients> match_drift(Weights weights) {
    constexpr double largest_miss_by_drift = 0.25;
    constexpr int search_radius = 64;
    constexpr double share_of_drift = 0.9;
    // About how common each number of neighbours is.
    constexpr std::array importance{0.0, 0.0, 0.002, 0.08, 1.0};
    std::optional<Coefficients> best;
    double least_miss = std::numeric_limits<double>::infinity();
    for (int ulps = -search_radius; ulps <= search_radius; ++ulps) {
        Coefficients trial{std::bit_cast<float>(std::bit_cast<std::int32_t>(weights.inner / weights.outer) + ulps)};
        double miss = 0;
        double mean_drift = 0;
        float weight = weights.inner;
        for (int open = 0; open < std::ssize(importance); ++open, weight += weights.outer) {
            const double drift = (weights.inner + open * double{weights.outer}) / weight - 1;
            const double gain = 1 + share_of_drift * drift;
            const double total = double{trial.ratio} + open;
            trial.scales[open] = static_cast<float>(gain / total);
            mean_drift += importance[open] * drift;
            miss += importance[open] * std::abs(trial.scales[open] * total - gain);
        }
        if (miss < least_miss && miss < largest_miss_by_drift * std::abs(mean_drift)) {
            least_miss = miss;
            best = trial;
        }
    }
    return best;
}

/// Where fast.cl's encoding holds: scales between 0 and 2, and a ratio of at least a half.
bool suits_fast_rule(Weights weights) {
    return weights.outer >= 0x1p-20F && weights.outer <= 1;
}

Array<float> make_scales(const Fleet& fleet, const Array<float>& temperatures, const Array<std::uint8_t>& flags,
                         const Coefficients& coefficients) {
    Array<float> scales = fleet.array<float>(flags.shape());
    Stencil encode(fleet, scales_rule, "scales.cl");
    encode.field("scale", scales).side_field("u", temperatures).side_field("flags", flags).boundary(Boundary::zero);
    for (std::size_t open = 0; open < coefficients.scales.size(); ++open)
        encode.set("scale" + std::to_string(open), coefficients.scales[open]);
    encode.run(1);
    return scales;
}

} // namespace

Stepped advance(const Fleet& fleet, const Array<float>& temperatures, const Array<std::uint8_t>& flags, float alpha,
                float dt, Index steps, Arithmetic arithmetic, const std::function<void(Index)>& on_progress) {
    if (steps == 0)
        return {};
    const float outer = alpha * dt;
    const Weights weights{1 - outer / 4, outer};
    const std::optional<Coefficients> fast =
        arithmetic == Arithmetic::fast && suits_fast_rule(weights) ? match_drift(weights) : std::nullopt;
    const Coefficients coefficients = fast.value_or(Coefficients{.scales = {0, 0.25F, 0.5F, 0.75F, 1}});
    const Array<float> scales = make_scales(fleet, temperatures, flags, coefficients);

    // Each Stencil holds a second array of temperatures, so only one lives at a time.
    const auto on_world = [&](std::string_view rule, const char* origin) {
        Stencil stencil(fleet, rule, origin);
        stencil.field("u", temperatures).side_field("scale", scales).boundary(Boundary::zero);
        return stencil;
    };
    const Stepping options{.on_progress = on_progress};
    on_world(insulators_rule, "insulators.cl").set("restore", 0).run(1);
    Stepped result =
        fast ? on_world(fast_rule, "fast.cl").set("ratio", coefficients.ratio).run(steps, options)
             : on_world(exact_rule, "exact.cl").set("inner", weights.inner).set("outer", outer).run(steps, options);
    on_world(insulators_rule, "insulators.cl").set("restore", 1).run(1);
    return result;
}

} // namespace clfleet::heat
