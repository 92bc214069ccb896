#include "fft/pass.hpp"

#include "device/cache.hpp"
#include "device/program.hpp"
#include "fft/known_answer.hpp"
#include "runtime/packet.hpp"

#include <fmt/core.h>

#include <numbers>

namespace clfleet::fourier {
namespace {

constexpr std::size_t most_passes_kept = 32;

device::KernelHandle build(const device::Device& device, const std::string& source, const std::string& name) {
    return device::make_kernel(device, device::build_program(device, source, "-w"), name);
}

Recipe recipe_for(const device::Device& device, const Job& job) {
    if (job.length == 1)
        return copying_recipe(job);
    const device::Cache cache(device.settings());
    const std::string key = recipe_key(device.model(), job);
    Recipe recipe;
    if (const std::optional<std::string> entry = cache.load(key)) {
        runtime::Unpacker{*entry}(recipe);
        return recipe;
    }
    recipe = ask_vkfft(
        job, {device.context(), device.id(), device.queue(), device.info().kind == DeviceKind::cpu,
              [&](const std::string& source, const std::string& name) { return build(device, source, name); }});
    // The tables of a very long line would drive everything else out.
    if (runtime::Packer packer; packer(recipe).bytes.size() <= device.settings().cache_size.count / 8)
        cache.store(key, packer.bytes);
    return recipe;
}

template <class Real>
device::Memory roots_in(const device::Device& device, Index order, Index count) {
    std::vector<std::complex<Real>> roots(count);
    for (Index k = 0; k < count; ++k) {
        if (2 * k > order)
            roots[k] = std::conj(roots[order - k]);
        else if (4 * k > order && order % 2 == 0)
            roots[k] = -std::conj(roots[order / 2 - k]);
        else
            roots[k] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(order));
    }
    return device.copy_of(std::as_bytes(std::span(roots)));
}

} // namespace

device::Memory roots_of_unity(const device::Device& device, Precision precision, Index order, Index count) {
    return (precision == Precision::float64 ? roots_in<double> : roots_in<float>)(device, order, count);
}

void Scratch::reserve(Slot slot, std::size_t size) {
    if (buffers_[slot].size() < size)
        buffers_[slot] = device_->allocate(size, "an FFT's working memory");
}

Pass::Pass(device::Device& device, PassSpec spec) : spec_(std::move(spec)) {
    if (spec_.precision == Precision::float64 && !device.info().has_double)
        throw Error(
            fmt::format("{} has no double precision. Transform floats, or choose other devices.", device.where()));
    const std::string verdict_key =
        "fft verdict 1\n" + (LaneFft::suits(device, spec_) ? build_lanes(device) : build_recipe(device));
    if (const device::Cache cache(device.settings()); !cache.load(verdict_key)) {
        check_against_known_answer(device, *this);
        cache.store(verdict_key, "right");
    }
}

std::string Pass::build_lanes(const device::Device& device) {
    temporary_bytes_ = lanes_.emplace(device, spec_).scratch_bytes();
    // A few lines take every path that many would.
    constexpr Index lines_to_check = 35;
    slice_ = lines_to_check;
    return runtime::Packer()(device.model(), std::string(LaneFft::source()), spec_.precision, spec_.length,
                             spec_.from.layout, spec_.from.step, spec_.to.layout, spec_.to.step)
        .bytes;
}

std::string Pass::build_recipe(const device::Device& device) {
    const Arrangement arrangement = arrange(spec_, device.info());
    const Job& job = arrangement.job;
    Recipe recipe = recipe_for(device, job);
    slice_ = arrangement.slice;
    temporary_bytes_ = recipe.temporary_bytes;
    for (std::size_t i = 1; i < recipe.steps.size(); ++i)
        if (recipe.steps[i].buffers[0] == Step::data)
            staged_bytes_ = slice_ * job.length * 2 * real_size(spec_.precision);
    for (const std::string& table : recipe.tables)
        tables_.push_back(device.copy_of(std::as_bytes(std::span(table))));
    if (arrangement.halved)
        roots_ = roots_of_unity(device, spec_.precision, spec_.length, spec_.length / 2);

    redirect(recipe.steps, arrangement.prelude);
    if (arrangement.halved && spec_.from.layout == FftLayout::real)
        recipe.steps.push_back(untangling_step(arrangement));
    std::string code = runtime::Packer()(device.model(), recipe.steps).bytes;
    for (Step& step : recipe.steps) {
        device::KernelHandle kernel = build(device, std::exchange(step.source, {}), step.kernel);
        launches_.push_back({std::move(step), std::move(kernel)});
    }
    return code;
}

void Pass::reserve(Scratch& scratch) const {
    scratch.reserve(Scratch::temporary, temporary_bytes_);
    scratch.reserve(Scratch::staged, staged_bytes_);
}

void Pass::set_arguments(const Launch& launch, const Call& call, const Scratch& scratch, Interval lines) const {
    cl_uint index = 0;
    const auto set = [&](const auto&... values) {
        (device::set_argument(launch.kernel.get(), index++, sizeof values, &values), ...);
    };
    for (const int buffer : launch.step.buffers)
        set(buffer >= 0 ? tables_[buffer].get() : scratch[buffer == Step::data ? Scratch::staged : Scratch::temporary]);
    for (const Plane& plane : {call.from[0], call.from[1], call.to[0], call.to[1]})
        set(plane.buffer, plane.offset);
    set(roots_.get(), lines.first, lines.last, call.twiddle_line);
    const double sign = call.direction == Direction::forward ? 1 : -1;
    if (spec_.precision == Precision::float64)
        set(sign, call.scale);
    else
        set(static_cast<float>(sign), static_cast<float>(call.scale));
}

void Pass::enqueue(const Call& call, const Scratch& scratch, Index lines) const {
    if (lanes_)
        return lanes_->enqueue(scratch.device(), spec_, call, scratch[Scratch::temporary], lines);
    for (Index first = 0; first < lines; first += slice_) {
        for (const Launch& launch : launches_) {
            const Step& step = launch.step;
            set_arguments(launch, call, scratch, {first, std::min(first + slice_, spec_.lines())});
            scratch.device()
                .commands(call.queue)
                .launch(launch.kernel.get(), {step.global, step.group}, "launching an FFT");
        }
    }
}

std::shared_ptr<const Pass> PassCache::get(device::Device& device, const PassSpec& spec) {
    const std::pair<const device::Device*, PassSpec> key(&device, spec);
    if (const auto found = passes_.find(key); found != passes_.end())
        return found->second;
    if (passes_.size() >= most_passes_kept)
        std::erase_if(passes_, [](const auto& entry) { return entry.second.use_count() == 1; });
    return passes_.emplace(key, std::make_shared<Pass>(device, spec)).first->second;
}

} // namespace clfleet::fourier
