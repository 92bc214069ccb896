#include "by_hand.hpp"

#include "runtime/fleet_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clfleet::bench {
namespace {

constexpr std::string_view one_step_source =
#include "stencil/one_step.cl.inc"
    ;

std::string one_step_program(const StencilCase& work) {
    using Fields = StencilCase::Fields;
    std::string rule = work.rule;
    std::replace(rule.begin(), rule.end(), '\n', ' ');
    return fmt::format("#define AXES {}\n#define CELL {}\n#define REACH {}\n#define TWO_FIELDS {:d}\n"
                       "#define HAS_SIDE {:d}\n#define RULE {}\n{}",
                       work.shape.axes(), work.type.name(), work.reach, work.fields == Fields::two,
                       work.fields == Fields::wave || work.fields == Fields::with_side, rule, one_step_source);
}

/// A run of cells from the start, the middle and the end.
template <class T>
std::vector<double> sample(const AnyArray& array) {
    std::vector<T> cells(std::min<Index>(array.size(), 1 << 20));
    std::vector<double> all;
    for (const Index half : {0, 1, 2}) {
        array.read_elements((array.size() - std::ssize(cells)) * half / 2, std::ssize(cells), cells.data());
        all.insert(all.end(), cells.begin(), cells.end());
    }
    return all;
}

} // namespace

device::Device& first_device(const Run& run) {
    return *run.fleet.state()->devices().front();
}

cl_mem whole_buffer(const Run& run, const AnyArray& array) {
    cl_mem whole = nullptr;
    array.on_device(Access::inout, [&](const DeviceRows& rows) {
        whole = rows.rows.size() == array.shape().rows() ? rows.buffer : nullptr;
    });
    if (!whole || run.fleet.device_count() > 1)
        throw Error("this benchmark needs one rank with one device that can hold the grid in one buffer");
    return whole;
}

void launch_over(const device::Device& device, const device::KernelHandle& kernel, const Shape& shape) {
    using Sizes = std::array<std::size_t, 3>;
    const int axes = shape.axes();
    Sizes group = axes == 1 ? Sizes{256, 1, 1} : axes == 2 ? Sizes{128, 2, 1} : Sizes{64, 2, 2};
    for (; axes > 1 && std::cmp_greater_equal(group[0] / 2, shape[axes - 1]); group[0] /= 2)
        group[1] *= 2;
    Sizes items{1, 1, 1};
    for (int dimension = 0; dimension < axes; ++dimension)
        items[dimension] = (shape[axes - 1 - dimension] + group[dimension] - 1) / group[dimension] * group[dimension];
    device.check(clEnqueueNDRangeKernel(device.queue(), kernel.get(), 3, nullptr, items.data(), group.data(), 0,
                                        nullptr, nullptr),
                 "clEnqueueNDRangeKernel");
}

double rate(const Run& run, Index cells, Index steps, const std::function<void(Index)>& advance) {
    const double seconds = run.seconds(
        [&] {
            advance(steps);
            run.fleet.finish();
        },
        3);
    return static_cast<double>(cells) * static_cast<double>(steps) / seconds / 1e9;
}

Index steps_for(const Run& run, Index cells, double gpu_rate, double cpu_rate) {
    const double work = (run.on_gpu() ? gpu_rate * 0.1 : cpu_rate * run.fleet.state()->host_threads() * 0.5) * 1e9;
    return run.parameter("steps", std::clamp<Index>(std::llround(work / static_cast<double>(cells)), 8, 10000));
}

void require_close(const AnyArray& ours, const AnyArray& baseline, double tolerance, std::string_view work) {
    const auto take = ours.type().size == 8   ? sample<double>
                      : ours.type().size == 4 ? sample<float>
                                              : sample<std::uint8_t>;
    const std::vector<double> found = take(ours);
    const std::vector<double> expected = take(baseline);
    for (std::size_t i = 0; i < found.size(); ++i)
        if (!(std::abs(found[i] - expected[i]) <= tolerance))
            throw Error(fmt::format("{}: we give {} where the baseline gives {}", work, found[i], expected[i]));
}

OneStepALaunch::OneStepALaunch(const Run& run, const StencilCase& work)
    : run_(run), work_(work), now_(make_fields(run.fleet, work)), next_{now_[0].copy()},
      kernel_(device::make_kernel(first_device(run),
                                  device::build_program(first_device(run), one_step_program(work), "-w"), "one_step")) {
    if (work.fields == StencilCase::Fields::two)
        next_.push_back(now_[1].copy());
}

void OneStepALaunch::advance(Index steps) {
    const bool two = work_.fields == StencilCase::Fields::two;
    std::array now{whole_buffer(run_, now_[0]), two ? whole_buffer(run_, now_[1]) : nullptr};
    std::array next{whole_buffer(run_, next_[0]), two ? whole_buffer(run_, next_[1]) : nullptr};
    cl_mem side = two || now_.size() == 1 ? nullptr : whole_buffer(run_, now_.back());
    const auto extent = [&shape = work_.shape](int from_last) {
        return static_cast<cl_int>(from_last < shape.axes() ? shape[shape.axes() - 1 - from_last] : 1);
    };
    for (Index step = 0; step < steps; ++step, std::swap(now, next)) {
        device::set_arguments(kernel_, now[0], now[1], side, next[0], next[1], extent(2), extent(1), extent(0));
        launch_over(first_device(run_), kernel_, work_.shape);
    }
    if (steps % 2 == 1)
        std::swap_ranges(next_.begin(), next_.end(), now_.begin());
}

} // namespace clfleet::bench
