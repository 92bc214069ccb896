#include "by_hand.hpp"

#include "heat/rules.hpp"

#include <fmt/core.h>

namespace clfleet::bench {
namespace {

using heat::Arithmetic;

constexpr std::string_view heat_step_source =
#include "stencil/heat_step.cl.inc"
    ;

constexpr float alpha = 0.1F;
constexpr float dt = 0.1F;

/// A wall round the world, and one cell in 64 fixed or insulating.
template <class Flag>
Array<Flag> make_flags(const Fleet& fleet, const Shape& shape) {
    Array<Flag> flags = fleet.array<Flag>(shape);
    flags.generate([height = shape[0], width = shape[1]](Index y, Index x) {
        const auto luck = static_cast<int>(noise(~(y * width + x)) * 128);
        return y == 0 || x == 0 || y == height - 1 || x == width - 1 ? 2 : luck < 2 ? luck + 1 : 0;
    });
    return flags;
}

/// With `cold=1`, all zeros, like most of a large world that `clfleet heat make` writes.
Array<float> make_temperatures(const Run& run, const Shape& shape) {
    Array<float> temperatures = run.fleet.array<float>(shape);
    temperatures.generate([cold = run.parameter("cold", 0) != 0](Index cell) { return cold ? 0 : noise(cell); });
    return temperatures;
}

class HeatByHand {
public:
    HeatByHand(const Run& run, const Shape& shape, Arithmetic arithmetic)
        : run_(run), flags_(make_flags<cl_uint>(run.fleet, shape)), now_(make_temperatures(run, shape)),
          next_(now_.copy()) {
        const char* options =
            arithmetic == Arithmetic::exact ? "-D EXACT=1 -cl-fp32-correctly-rounded-divide-sqrt" : "-D EXACT=0";
        const device::Device& device = first_device(run);
        kernel_ = device::make_kernel(device, device::build_program(device, heat_step_source, options), "heat_step");
    }

    void advance(Index steps) {
        cl_mem flags = whole_buffer(run_, flags_);
        cl_mem now = whole_buffer(run_, now_);
        cl_mem next = whole_buffer(run_, next_);
        const Shape& shape = now_.shape();
        const float outer = alpha * dt;
        for (Index step = 0; step < steps; ++step, std::swap(now, next)) {
            device::set_arguments(kernel_, now, flags, next, static_cast<cl_int>(shape[1]),
                                  static_cast<cl_int>(shape[0]), 1 - outer / 4, outer);
            launch_over(first_device(run_), kernel_, shape);
        }
        if (steps % 2 == 1)
            swap(now_, next_);
    }

    [[nodiscard]] const AnyArray& result() const { return now_; }

private:
    const Run& run_;
    Array<cl_uint> flags_;
    Array<float> now_;
    Array<float> next_;
    device::KernelHandle kernel_;
};

/// Whole calls of heat::advance, its preparations included.
struct OurHeat {
    const Run& run;
    Shape shape;
    Arithmetic arithmetic;
    Array<std::uint8_t> flags = make_flags<std::uint8_t>(run.fleet, shape);
    Array<float> temperatures = make_temperatures(run, shape);
    Stepped stepped;

    void advance(Index steps) { stepped = heat::advance(run.fleet, temperatures, flags, alpha, dt, steps, arithmetic); }

    void report(std::string_view baseline_name, double baseline) {
        const bool exact = arithmetic == Arithmetic::exact;
        const Index count = exact ? steps_for(run, shape.size(), 2500, 1) : steps_for(run, shape.size(), 10000, 4);
        const double ours = rate(run, shape.size(), count, [&](Index steps) { advance(steps); });
        if (run.parameter("explain", 0) != 0)
            run.fleet.print("# ", stepped.tuning);
        run.report(fmt::format("heat{} {}, {} steps", exact ? " --exact" : "", shape.text(), count), ours,
                   baseline_name, baseline, "Gcell/s");
    }
};

void compare(const Run& run, const Shape& shape, Arithmetic arithmetic) {
    constexpr Index checked_steps = 29;
    HeatByHand by_hand(run, shape, arithmetic);
    OurHeat ours{run, shape, arithmetic};
    by_hand.advance(checked_steps);
    ours.advance(checked_steps);
    require_close(ours.temperatures, by_hand.result(), arithmetic == Arithmetic::exact ? 0 : 1e-5, "heat");
    ours.report("one step a launch", rate(run, shape.size(), steps_for(run, shape.size(), 100, 0.2),
                                          [&](Index steps) { by_hand.advance(steps); }));
}

void on_one_device(const Run& run) {
    const Index side = run.parameter("side", run.on_gpu() ? 16384 : 4096);
    compare(run, {side, side}, Arithmetic::fast);
    compare(run, {side, side}, Arithmetic::exact);
    compare(run, {2048, 2048}, Arithmetic::fast);
    if (run.on_gpu())
        compare(run, {9973, 10007}, Arithmetic::fast);
}

/// The baseline's rule is the cheaper 5-point one: its time goes on the exchanges.
void on_several_ranks(const Run& run) {
    const Index side = run.parameter("side", 1024);
    const double baseline = exchange_each_step(run, {side, side}, 200);
    OurHeat{run, {side, side}, Arithmetic::fast}.report("exchange each step", baseline);
}

const Benchmark one_device("heat", "the heat simulation against one step a launch (side=, steps=, cold=1)",
                           on_one_device);
const Benchmark several_ranks("heat-ranks", "heat on several ranks against an exchange each step (side=, steps=)",
                              on_several_ranks);

} // namespace
} // namespace clfleet::bench
