#include "fft/trial.hpp"
#include "support/fleet.hpp"
#include "support/scratch.hpp"

#include "device/cache.hpp"
#include "fft/pass_source.hpp"
#include "runtime/fleet_state.hpp"
#include "runtime/packet.hpp"

#include <gmock/gmock.h>

namespace clfleet::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Complex = std::complex<float>;

void expect_refusal(const std::function<void()>& call, const char* reason) {
    EXPECT_THAT(call, ThrowsMessage<Error>(HasSubstr(reason)));
}

TEST(Arrays, RefuseWhatCannotBeRight) {
    const auto complex = fleet().array<Complex>({4, 6});
    const auto real = fleet().array<float>({4, 6});
    expect_refusal([] { (void)fft(AnyArray(fleet().array<int>(4))); }, "float or double, not of int");
    expect_refusal([] { (void)fft(fleet().array<float>({})); }, "at least one axis");
    expect_refusal([] { (void)rfft(fleet().array<float>({3, 0})); }, "axis 1 of the shape (3, 0): it is empty");
    expect_refusal([] { (void)irfft(fleet().array<Complex>(1)); }, "0 samples");
    expect_refusal([&] { (void)rfft(AnyArray(complex)); }, "a real FFT takes");
    expect_refusal([&] { (void)fft(complex, {.axes = 3}); }, "choose from 1 to 2");
    expect_refusal([&] { (void)fft(complex, {.length = 8}); }, "length is given as 8");
    expect_refusal([&] { (void)fft(complex, {.axes = 1, .transposed = true}); }, "all transformed");
    expect_refusal([&] { FftPlan(real, complex); }, "has the shape (4, 4), not (4, 6)");
    expect_refusal([&] { FftPlan(complex, real); }, "complex or planar");
    expect_refusal([&] { FftPlan(complex, fleet().array<std::complex<double>>({4, 6})); }, "both be float");
    expect_refusal([&] { FftPlan(real, {.length = 6}); }, "does not suit n = 6");
    expect_refusal([&] { const FftPlan plan(clfleet::planar(real, real)); }, "two separate real arrays");
    expect_refusal([&] { FftPlan(real, clfleet::planar(real, real.copy())); }, "only some");
    expect_refusal([&] { FftPlan(complex).forward(complex, complex.copy()); }, "planned in place");
}

TEST(Arrays, MayHaveAnEmptyBatch) {
    EXPECT_EQ(rfft(fleet().array<float>({0, 8}), {.axes = 1}).shape(), Shape(0, 5));
}

/// Its buffers hold 16 KiB.
Fleet tight_fleet() {
    Settings tight = Settings::from_environment();
    tight.memory = {64 << 10};
    return Fleet(tight);
}

TEST(Arrays, LargerThanAnyBufferGoInSlabs) {
    expect_right(tight_fleet(), {.shape = {34, 64}, .in_place = true});
}

TEST(Arrays, WhosePaddedLinesExceedABufferGoInSlices) {
    expect_right(tight_fleet(), {.shape = {17, 38}, .in_place = true});
}

TEST(Plans, ThatGiveAWrongAnswerAreRefused) {
    const Scratch folder;
    Settings settings = Settings::from_environment();
    settings.cache = folder / "cache";
    settings.in_place = false;
    const Fleet alone(settings);
    // In the cache, a kernel that copies takes the place of VkFFT's.
    const fourier::Job job{.length = 4};
    const device::Device& device = *alone.state()->devices()[0];
    device::Cache(settings).store(fourier::recipe_key(device.model(), job),
                                  runtime::Packer()(fourier::copying_recipe(job)).bytes);
    expect_refusal([&] { (void)fft(alone.array<Complex>(4)); }, "wrong answer to a known input");
}

TEST(DividedBatch, SendsNothing) {
    const std::uint64_t before = fleet().statistics().bytes_moved;
    auto rows = fleet().array<Complex>({6, 4});
    rows.generate([](Index row, Index) { return static_cast<float>(row); });
    FftPlan(rows, {.axes = 1}).forward();
    EXPECT_EQ(fleet().statistics().bytes_moved, before);
    EXPECT_EQ(rows.at(5, 0), Complex(20));
}

TEST(DividedTransposed, SendsEachNumberAtMostOnce) {
    const auto grid = fleet().array<Complex>({3, 3});
    const std::uint64_t before = fleet().statistics().bytes_moved;
    FftPlan(grid, {.transposed = true}).forward();
    std::uint64_t sent = 0;
    for (const std::uint64_t each : fleet().state()->allgather(fleet().statistics().bytes_moved - before))
        sent += each;
    EXPECT_GT(sent, 0);
    EXPECT_LT(sent, 9 * sizeof(Complex));
}

} // namespace
} // namespace clfleet::test
