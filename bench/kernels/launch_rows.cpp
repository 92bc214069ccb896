// Unchanged kernels against plain OpenCL calls.
#include "duel.hpp"
#include "plain.hpp"
#include "stencil/by_hand.hpp"

#include "problems/problem.hpp"

#include <fmt/core.h>

namespace clfleet::bench {
namespace {

constexpr std::string_view increment_source =
#include "kernels/increment.cl.inc"
    ;
constexpr std::string_view five_point_source =
#include "stencil/exchange_step.cl.inc"
    ;

void require_one_device(const Run& run) {
    if (run.fleet.device_count() != 1)
        throw Error("this benchmark needs one rank with one device");
}

/// A problem's steps on buffers of their own, with every argument worked out beforehand.
class RawSteps {
public:
    RawSteps(const Run& run, std::string_view source, const suite::Problem& problem)
        : cl_(first_device(run), source, problem.options) {
        const Program program = run.fleet.compile(source, problem.options);
        for (const suite::Step& step : problem.steps) {
            const Kernel kernel = program.kernel(step.kernel);
            Call& call = calls_.emplace_back(Call{cl_.kernel(step.kernel), &step});
            for (const suite::Operand& operand : step.operands)
                call.arguments.push_back(bind(operand, kernel.parameters()[call.arguments.size()]));
        }
    }

    void run() const {
        for (const auto& [kernel, step, arguments] : calls_) {
            for (cl_uint i = 0; i < arguments.size(); ++i)
                device::check(clSetKernelArg(kernel, i, arguments[i].first, arguments[i].second), "clSetKernelArg");
            cl_.enqueue(kernel, step->global, step->group, step->offset);
        }
    }

    void require_same_bytes(const std::string& work) const {
        for (const auto& [state, twin] : twins_) {
            const std::string ours = twin.is_written ? suite::bytes_of(twin.array) : "";
            std::string theirs(ours.size(), '\0');
            cl_.read(twin.memory, 0, std::ssize(theirs), theirs.data());
            if (ours != theirs)
                throw Error(work + ": our result differs from the baseline's");
        }
    }

private:
    using SizeAndValue = std::pair<std::size_t, const void*>;
    struct Call {
        cl_kernel kernel;
        const suite::Step* step;
        std::vector<SizeAndValue> arguments;
    };
    struct Twin {
        AnyArray array;
        device::Memory memory;
        cl_mem handle = memory.get();
        bool is_written = false;
    };

    SizeAndValue bind(const suite::Operand& operand, const Parameter& parameter) {
        if (const auto* value = std::get_if<suite::Value>(&operand))
            return {value->bytes.size(), value->bytes.data()};
        if (const auto* memory = std::get_if<Local>(&operand))
            return {memory->count * parameter.type.size, nullptr};
        const Use& use = std::get<Use>(operand);
        if (!twins_.contains(&use.array.state())) {
            const std::string bytes = suite::bytes_of(use.array);
            twins_.emplace(&use.array.state(), Twin{use.array, cl_.buffer(bytes.size(), bytes.data())});
        }
        Twin& twin = twins_.at(&use.array.state());
        twin.is_written |= use.access != Access::in;
        return {sizeof(cl_mem), &twin.handle};
    }

    Plain cl_;
    std::map<const void*, Twin> twins_;
    std::vector<Call> calls_;
};

void kernel_suite(const Run& run) {
    require_one_device(run);
    for (const suite::Entry& entry : suite::entries()) {
        if (run.text_parameter("kernel", entry.name) != entry.name)
            continue;
        const auto size = static_cast<int>(run.parameter("size", run.on_gpu() ? entry.sizes.gpu : entry.sizes.cpu));
        const suite::Problem problem = entry.make(run.fleet, size);
        const suite::Launches ours(run.fleet.compile(entry.source, problem.options), problem);
        const RawSteps raw(run, entry.source, problem);
        const Duel times = duel(
            run, [&] { ours.run(); }, [&] { raw.run(); });
        raw.require_same_bytes(entry.name);
        run.report(fmt::format("{}, size {}", entry.name, size), times.ours * 1e3, "raw OpenCL", times.baseline * 1e3,
                   "ms");
    }
}

void repeated_launch(const Run& run) {
    require_one_device(run);
    constexpr int n = 256;
    constexpr int launches = 100;
    auto a = run.fleet.array<int>({n});
    auto b = a.copy();
    const Kernel increment = run.fleet.compile(increment_source).kernel("increment");
    const auto ours = [&] {
        for (int i = 0; i < launches; ++i, swap(a, b))
            increment.over(b)(out(b, own), in(a, own), 1);
    };

    Plain cl(first_device(run), increment_source);
    std::array buffers{cl.buffer(std::vector<int>(n)), cl.buffer(std::vector<int>(n))};
    const auto kernel = device::KernelHandle::share(cl.kernel("increment"));
    const auto raw = [&] {
        for (int i = 0; i < launches; ++i) {
            device::set_arguments(kernel, buffers[1 - i % 2].get(), buffers[i % 2].get(), 1);
            cl.enqueue(kernel.get(), n, {}, {});
        }
    };
    const Duel times = duel(run, ours, raw);
    run.report("a repeated launch", times.ours / launches * 1e6, "raw OpenCL", times.baseline / launches * 1e6, "µs");
}

/// The baseline's own kernel, to which the whole grid is one rank's rows.
void five_point(const Run& run) {
    const Index side = run.parameter("side", run.on_gpu() ? 16384 : 4096);
    const Shape shape{side, side};
    const Index steps = steps_for(run, shape.size(), 270, 2);
    const double baseline = exchange_each_step(run, shape, steps);

    auto a = run.fleet.array<float>({side + 2, side});
    a.generate([](Index cell) { return noise(cell); });
    auto b = a.copy();
    const Launch step = run.fleet.compile(five_point_source).kernel("exchange_step").over({side, side});
    const double ours = rate(run, shape.size(), steps, [&](Index count) {
        for (; count > 0; --count, swap(a, b))
            step(in(a, halo(1).shift(1)), out(b, own.shift(1)), side, side);
    });
    run.report(fmt::format("5-point kernel with halo(1), {}²", side), ours, "hand-written MPI + OpenCL", baseline,
               "Gcell/s");
}

const Benchmark suite_row("suite", "each kernel of tests/suite against raw OpenCL [kernel= size=]", kernel_suite);
const Benchmark launch_row("launch", "the cost of a repeated launch on one device", repeated_launch);
const Benchmark halo_row("halo", "an unchanged 5-point kernel against hand-written MPI [side= steps=]", five_point);

} // namespace
} // namespace clfleet::bench
