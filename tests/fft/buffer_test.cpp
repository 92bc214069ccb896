#include "fft/reference.hpp"
#include "support/opencl.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace clfleet::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Complex = std::complex<float>;

const OpenCl& opencl() {
    static const OpenCl shared;
    return shared;
}

TEST(Buffers, FollowStridesAndLeaveTheGapsAlone) {
    // Three lines of five, as the columns of a matrix with a gap in each row; the spectrum is planar, in rows.
    const Shape shape(3, 5);
    const Numbers samples = random_numbers(shape.size(), false, 3);
    std::vector<Complex> columns(20, Complex(7, 7));
    for (int i = 0; i < shape.size(); ++i)
        columns[i % 5 * 4 + i / 5] = samples[i];
    const device::Memory signal = opencl().buffer(columns);
    const device::Memory re = opencl().buffer(std::vector<float>(15));
    const device::Memory im = opencl().buffer(std::vector<float>(15));
    const BufferFftPlan plan(opencl().queue.get(), {.shape = shape,
                                                    .axes = 1,
                                                    .signal = {.strides = {1, 4}},
                                                    .spectrum = {FftLayout::planar},
                                                    .in_place = false,
                                                    .norm = FftNorm::none});

    plan.forward(signal.get(), {re.get(), im.get()});
    Numbers bins(shape.size());
    std::ranges::transform(opencl().read<float>(re), opencl().read<float>(im), bins.begin(),
                           [](float x, float y) { return Number(x, y); });
    EXPECT_LE(relative_error(bins, reference_forward(samples, shape, 1, false)), 2e-6);

    plan.inverse({re.get(), im.get()}, signal.get());
    const std::vector<Complex> after = opencl().read<Complex>(signal);
    for (int i = 0; i < 20; ++i)
        EXPECT_LE(std::abs(after[i] - columns[i] * (i % 4 == 3 ? 1.0F : 5.0F)), 1e-5) << i;
}

TEST(Buffers, KeepARealLineFromItsNeighboursNaN) {
    std::vector<float> rows(2 * 14, 1);
    rows[3] = NAN;
    const device::Memory data = opencl().buffer(rows);
    BufferFftPlan(opencl().queue.get(), {.shape = {2, 12}, .axes = 1, .signal = {FftLayout::real}}).forward(data.get());
    rows = opencl().read<float>(data);
    EXPECT_TRUE(std::isnan(rows[0]));
    for (int i = 0; i < 14; ++i)
        EXPECT_NEAR(rows[14 + i], i == 0 ? 12 : 0, 1e-5);
}

TEST(Buffers, RefuseWhatCannotBeRight) {
    const device::Memory small = opencl().buffer(std::vector<Complex>(7));
    const device::Memory one = opencl().buffer(std::vector<Complex>(8));
    const device::Memory other = opencl().buffer(std::vector<Complex>(8));
    const auto refuses = [](const BufferFft& transform, FftBuffers from, FftBuffers to, const char* reason) {
        EXPECT_THAT([&] { BufferFftPlan(opencl().queue.get(), transform).forward(from, to); },
                    ThrowsMessage<Error>(HasSubstr(reason)));
    };
    refuses({.shape = {8}}, small.get(), small.get(), "needs 64 bytes in a buffer that has 56");
    refuses({.shape = {8}}, one.get(), other.get(), "planned in place");
    refuses({.shape = {8}, .in_place = false}, one.get(), one.get(), "overlaps");
    refuses({.shape = {8}, .signal = {FftLayout::planar}, .in_place = false}, one.get(), other.get(), "two buffers");
    refuses({.shape = {8}, .spectrum = {FftLayout::real}}, one.get(), one.get(), "never real");
    refuses({.shape = {2, 4}, .signal = {.strides = {3, 1}}}, one.get(), one.get(), "overlap");
    refuses({.shape = {2, 4}, .signal = {.strides = {1, 2}}}, one.get(), one.get(), "same layout and strides");
    refuses({.shape = {2, 4}, .signal = {.strides = {1}}}, one.get(), one.get(), "one for each axis");
    EXPECT_THAT(
        [] { BufferFftPlan(opencl().make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get(), {.shape = {8}}); },
        ThrowsMessage<Error>(HasSubstr("in-order")));
}

} // namespace
} // namespace clfleet::test
