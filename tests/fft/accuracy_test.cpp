#include "fft/trial.hpp"
#include "support/fleet.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace clfleet::test {
namespace {

constexpr FftLayout interleaved = FftLayout::interleaved;
constexpr FftLayout real = FftLayout::real;
constexpr FftLayout planar = FftLayout::planar;
using enum Precision;

struct Accuracy : testing::TestWithParam<Trial> {};

TEST_P(Accuracy, AgreesWithFftw) {
    expect_right(fleet(), GetParam());
}

// Each trial compiles a few kernels, so these are few, and each takes a path that the others do not.
INSTANTIATE_TEST_SUITE_P(
    OneDevice, Accuracy,
    testing::Values(Trial{.shape = {3, 17}, .axes = 1, .precision = float64, .in_place = true},
                    Trial{.shape = {2, 12}, .axes = 1, .signal = real, .in_place = true, .norm = FftNorm::ortho},
                    Trial{.shape = {3, 2, 5}, .axes = 2, .signal = real, .spectrum = planar},
                    Trial{.shape = {4, 3}, .signal = planar, .spectrum = planar, .in_place = true, .transposed = true},
                    Trial{.shape = {1 << 14}, .norm = FftNorm::forward}, Trial{.shape = {1}, .signal = real}));

// On a CPU these share one kernel. They have every kind of stage, and lines that fill its lanes and lines that do not.
INSTANTIATE_TEST_SUITE_P(
    Lanes, Accuracy,
    testing::Values(Trial{.shape = {120, 77}, .in_place = true}, Trial{.shape = {19, 2 * 37}, .signal = real},
                    Trial{.shape = {9, 45}, .signal = real, .spectrum = planar, .precision = float64},
                    Trial{.shape = {3, 2, 16, 3, 70}, .axes = 3, .signal = planar, .spectrum = planar},
                    Trial{.shape = {67, 2 * 101}, .signal = real},
                    Trial{.shape = {10, 257}, .axes = 1, .signal = real, .precision = float64},
                    Trial{.shape = {11, 2}, .axes = 1, .signal = real, .in_place = true}));

INSTANTIATE_TEST_SUITE_P(Divided, Accuracy,
                         testing::Values(Trial{.shape = {5, 4}, .in_place = true},
                                         Trial{.shape = {3, 4}, .signal = planar, .spectrum = planar},
                                         Trial{
                                             .shape = {3, 3, 2}, .signal = real, .in_place = true, .transposed = true},
                                         Trial{.shape = {144 * 144}, .signal = real, .precision = float64}));

/// CLFLEET_FFT_SWEEP is the number of random trials, and turns the other long lists on.
int sweep_size() {
    const char* count = std::getenv("CLFLEET_FFT_SWEEP");
    return count ? std::atoi(count) : 0;
}

std::vector<Trial> in_all_types(const std::vector<Index>& lengths) {
    std::vector<Trial> trials;
    for (const Index length : sweep_size() > 0 ? lengths : std::vector<Index>{})
        for (const Precision precision : {float32, float64})
            for (const FftLayout signal : {interleaved, real})
                trials.push_back({.shape = {3, length}, .axes = 1, .signal = signal, .precision = precision});
    return trials;
}

std::vector<Index> up_to(Index last) {
    std::vector<Index> lengths(last);
    std::iota(lengths.begin(), lengths.end(), 1);
    return lengths;
}

Trial random_trial(std::mt19937& random) {
    const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
    const int axes = 1 + below(4);
    const int longest = std::array{100000, 700, 70, 20}[axes - 1];
    std::vector<Index> extents(axes);
    for (Index& extent : extents)
        extent = 1 + below(below(5) == 0 ? 4 : longest);
    Trial trial{.shape = Shape(extents),
                .axes = below(2) == 0 ? axes : 1 + below(axes),
                .signal = static_cast<FftLayout>(below(3)),
                .spectrum = static_cast<FftLayout>(below(2)),
                .precision = static_cast<Precision>(below(2)),
                .in_place = below(2) == 0};
    trial.transposed = below(2) == 0 && trial.axes == axes && axes > 1;
    trial.norm = static_cast<FftNorm>(below(4));
    if (trial.in_place)
        trial.spectrum = trial.signal == planar ? planar : interleaved;
    return trial;
}

std::vector<Trial> random_trials() {
    std::mt19937 random(7);
    std::vector<Trial> trials(sweep_size());
    std::ranges::generate(trials, [&] { return random_trial(random); });
    return trials;
}

/// Long enough for VkFFT to take several launches, or for a transpose to go in several blocks.
std::vector<Trial> large_trials() {
    if (sweep_size() == 0)
        return {};
    return {{.shape = {1 << 22}, .in_place = true},
            {.shape = {3, 1 << 20}, .axes = 1, .signal = planar, .spectrum = planar, .in_place = true},
            {.shape = {531441}, .signal = real, .in_place = true},
            {.shape = {1 << 19}, .signal = planar, .precision = float64},
            {.shape = {20000, 37}, .precision = float64, .in_place = true},
            {.shape = {10007, 24}, .signal = real},
            {.shape = {2101, 1920}, .precision = float64, .transposed = true},
            {.shape = {175, 160, 192}, .in_place = true}};
}

INSTANTIATE_TEST_SUITE_P(EveryLength, Accuracy, testing::ValuesIn(in_all_types(up_to(64))));
INSTANTIATE_TEST_SUITE_P(LargePrimes, Accuracy, testing::ValuesIn(in_all_types({1009, 2 * 4099, 65537, 1000003})));
INSTANTIATE_TEST_SUITE_P(Large, Accuracy, testing::ValuesIn(large_trials()));
INSTANTIATE_TEST_SUITE_P(Random, Accuracy, testing::ValuesIn(random_trials()));

} // namespace
} // namespace clfleet::test
