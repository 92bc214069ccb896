#include "fft/baselines.hpp"
#include "fft/signals.hpp"
#include "stencil/by_hand.hpp"

#include "runtime/fleet_state.hpp"

#include <fmt/core.h>

#include <chrono>

namespace clfleet::bench {
namespace {

using Complex = std::complex<float>;

/// Six usual shapes of 64 Mi numbers and four odd ones; on a CPU, smaller ones. `cases=025` picks three.
std::vector<FftWork> shapes_for(const Run& run) {
    std::vector<FftWork> all{{{4096, 1024}}, {{4096, 1000}},    {{1024, 1009}},
                             {{4, 1 << 20}}, {{2048, 2048}, 2}, {{128, 128, 256}, 3}};
    if (run.on_gpu())
        all = {{{65536, 1024}},      {{65536, 1000}}, {{65536, 1009}},   {{64, 1 << 20}},      {{8192, 8192}, 2},
               {{256, 512, 512}, 3}, {{300001, 189}}, {{3000, 5040}, 2}, {{270, 375, 330}, 3}, {{999, 160, 250}, 2}};
    std::vector<FftWork> chosen;
    for (const char digit : run.text_parameter("cases", std::string_view("0123456789", all.size())))
        chosen.push_back(all.at(digit - '0'));
    return chosen;
}

std::string name_of(const FftWork& work) {
    const std::array layouts{"interleaved", "planar", "real"};
    return fmt::format("{} {}-D {}{}", work.shape.text(), work.axes, layouts[static_cast<int>(work.layout)],
                       work.inverse ? " inverse" : "");
}

/// One piece of work on arrays that the libraries take turns with.
class Contest {
public:
    Contest(const Run& run, const FftWork& work) : run_(run), work_(work), arrays_(make_arrays()), plan_(make_plan()) {
        for (const AnyArray& array : arrays_)
            buffers_.push_back(whole_buffer(run, array));
        for (AnyArray& array : arrays_)
            fill_with_noise(array);
        if (work.inverse)
            plan_.forward();
        for (const AnyArray& array : arrays_)
            originals_.push_back(array.copy());
        expected_ = result_of(ours_);
    }

    void report() {
        const device::Device& device = first_device(run_);
        if (run_.parameter("baselines", 1) == 0)
            return run_.report(name_of(work_), milliseconds(ours_), "none", NAN, "ms");
        against("clFFT", plan_clfft(device, work_, buffers_));
        if (work_.layout != FftLayout::planar && !work_.inverse)
            against("VkFFT", plan_vkfft(device, work_, buffers_));
        if (work_.layout == FftLayout::interleaved && !run_.on_gpu())
            run_.report(name_of(work_), milliseconds(ours_), "FFTW",
                        milliseconds(plan_fftw(work_, run_.fleet.state()->host_threads())), "ms");
    }

private:
    [[nodiscard]] std::vector<AnyArray> make_arrays() const {
        const Fleet& fleet = run_.fleet;
        if (work_.layout == FftLayout::interleaved)
            return {fleet.array<Complex>(work_.shape)};
        const auto first = fleet.array<float>(work_.shape);
        return {first,
                work_.layout == FftLayout::planar ? AnyArray(first.copy()) : AnyArray(rfft(first, {work_.axes}))};
    }

    [[nodiscard]] FftPlan make_plan() const {
        if (work_.layout == FftLayout::planar)
            return FftPlan(planar(arrays_[0], arrays_[1]), {work_.axes});
        return FftPlan(arrays_.front(), arrays_.back(), {work_.axes});
    }

    void restore() {
        for (std::size_t i = 0; i < arrays_.size(); ++i)
            arrays_[i].copy_from(originals_[i]);
    }

    std::vector<float> result_of(const Transformer& transform) {
        restore();
        transform();
        return first_reals(work_.inverse ? arrays_.front() : arrays_.back());
    }

    double milliseconds(const Transformer& transform) {
        const int in_a_row = run_.on_gpu() ? 8 : 1;
        restore();
        const auto several = [&] {
            for (int i = 0; i < in_a_row; ++i)
                transform();
            clFinish(first_device(run_).queue());
        };
        return run_.seconds(several) * 1e3 / in_a_row;
    }

    void against(std::string_view name, const Transformer& baseline) {
        const bool right = baseline && are_close(result_of(baseline), expected_);
        const char* remark = right ? "" : baseline ? " (its result differs)" : " (refuses)";
        run_.report(name_of(work_), milliseconds(ours_), fmt::format("{}{}", name, remark),
                    baseline ? milliseconds(baseline) : NAN, "ms");
    }

    const Run& run_;
    FftWork work_;
    std::vector<AnyArray> arrays_;
    FftPlan plan_;
    Transformer ours_ = [this] { work_.inverse ? plan_.inverse() : plan_.forward(); };
    std::vector<AnyArray> originals_;
    std::vector<cl_mem> buffers_;
    std::vector<float> expected_;
};

template <FftLayout layout, bool inverse = false>
void compare(const Run& run) {
    for (const FftWork& work : shapes_for(run))
        Contest(run, {work.shape, work.axes, layout, inverse}).report();
}

double milliseconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void time_planning(const Run& run) {
    for (const FftWork& work : shapes_for(run)) {
        const auto data = run.fleet.array<Complex>(work.shape);
        cl_mem buffer = whole_buffer(run, data);
        run.fleet.finish();
        const double ours = milliseconds_of([&] {
            FftPlan(data, {work.axes}).forward();
            run.fleet.finish();
        });
        const double direct = milliseconds_of([&] {
            const Transformer transform = plan_vkfft(first_device(run), work, {buffer});
            transform();
            run.fleet.finish();
        });
        run.report(name_of(work) + ", first use", ours, "VkFFT", direct, "ms");
    }
}

const Benchmark interleaved_fft("fft", "complex FFTs in place on one device [cases=DIGITS] [baselines=0]",
                                compare<FftLayout::interleaved>);
const Benchmark planar_fft("fft-planar", "the same with planar data", compare<FftLayout::planar>);
const Benchmark real_fft("fft-real", "real FFTs, out of place", compare<FftLayout::real>);
const Benchmark inverse_fft("fft-real-back", "their inverses", compare<FftLayout::real, true>);
const Benchmark planning("fft-plan", "a plan and its first transform; run it twice for a warm cache", time_planning);

} // namespace
} // namespace clfleet::bench
