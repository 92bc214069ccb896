#include "stencil/pass.hpp"

#include "device/program.hpp"
#include "stencil/rule.hpp"
#include "stencil/source.hpp"

#include <fmt/core.h>

#include <numeric>

namespace clfleet::stencil {
namespace {

constexpr std::size_t most_built_programs = 32;

template <class T>
T ask(const device::Device& device, cl_device_info what) {
    return device::query<T>(clGetDeviceInfo, device.id(), what);
}

std::string build_options(const device::Device& device, const Target& target, const Tiling& tiling) {
    std::string options;
    if (ask<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        options += "-cl-fp32-correctly-rounded-divide-sqrt";
    if (target.ptx)
        options += fmt::format(" -cl-nv-maxrregcount={}", tiling.registers);
    return options;
}

} // namespace

Target describe(const device::Device& device) {
    constexpr cl_device_info compute_capability = 0x4000; // CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV
    const bool nvidia = device.info().platform.starts_with("NVIDIA");
    return {.cpu = device.info().kind == DeviceKind::cpu,
            .ptx = nvidia && ask<cl_uint>(device, compute_capability) >= 5,
            .compute_units = static_cast<int>(device.info().compute_units),
            .largest_group = static_cast<int>(ask<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
            .local_bytes = static_cast<Index>(ask<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)),
            .vector_bytes = 4 * std::max<int>(ask<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 4)};
}

PassKernel::PassKernel(const Problem& problem, const Tiling& tiling, const device::Device& device, BuiltPrograms& built)
    : problem_(problem), tiling_(tiling), device_(device), built_(built), target_(describe(device)) {
    kernel_for(word_for({.steps = tiling.steps}));
}

bool PassKernel::can_launch() const {
    // NVIDIA's driver understates the size of a group, and there the limit on registers settles it.
    return target_.ptx ||
           std::cmp_greater_equal(device::query<std::size_t>(clGetKernelWorkGroupInfo, kernels_.begin()->second.get(),
                                                             device_.id(), CL_KERNEL_WORK_GROUP_SIZE),
                                  tiling_.items);
}

int PassKernel::word_for(const Pass& pass) const {
    Index word = std::gcd(widest_word(problem_, tiling_), problem_.extent[X]);
    if (problem_.axes > 1)
        return static_cast<int>(word); // Buffers start at a row, or at a multiple of any word.
    for (const Index edge : {pass.slices.first, pass.slices.last, problem_.halo(pass.steps)})
        word = std::gcd(word, edge);
    for (const FieldViews& field : pass.fields)
        for (const View& view : {field.in, field.before, field.after, field.out})
            word = std::gcd(word, view.start);
    return static_cast<int>(word);
}

cl_kernel PassKernel::kernel_for(int word) {
    device::KernelHandle& kernel = kernels_[word];
    if (kernel)
        return kernel.get();
    const std::string source = generate_source(problem_, tiling_, target_, word);
    try {
        const std::string options = build_options(device_, target_, tiling_);
        if (built_.size() > most_built_programs)
            built_.clear();
        device::ProgramHandle& program = built_[{&device_, options + '\n' + source}];
        if (!program)
            program = device::build_program(device_, source, options);
        kernel = device::make_kernel(device_, program, "advance");
    } catch (const device::CompileError& failure) {
        throw Error(explain_build_failure(problem_, source, failure.what()));
    }
    return kernel.get();
}

void PassKernel::enqueue(const Pass& pass) {
    if (std::pair(pass.slices.size(), pass.steps) != laid_out_for_) {
        laid_out_for_ = {pass.slices.size(), pass.steps};
        layout_ = lay_out(problem_, tiling_, target_, pass.slices.size(), pass.steps);
    }
    numbers_ = {problem_.extent[Z], problem_.extent[Y], problem_.extent[X], pass.slices.first,
                pass.slices.last,   layout_.span[Z],    layout_.span[Y],    layout_.span[X],
                layout_.tiles[Y],   layout_.tiles[X],   pass.steps,         pass.first_step};
    for (const FieldViews& field : pass.fields)
        numbers_.insert(numbers_.end(), {field.in.start, field.before.start, field.after.start, field.out.start});

    cl_kernel kernel = kernel_for(word_for(pass));
    cl_uint position = 0;
    const auto add = [&](std::size_t size, const void* value) {
        device::set_argument(kernel, position++, size, value, device_.where());
    };
    add(numbers_.size() * sizeof(cl_long), numbers_.data());
    for (const FieldViews& field : pass.fields) {
        add(sizeof(cl_mem), &field.in.buffer);
        if (problem_.wraps()) {
            add(sizeof(cl_mem), &field.before.buffer);
            add(sizeof(cl_mem), &field.after.buffer);
        }
    }
    for (int field = 0; field < problem_.field_count(); ++field)
        if (problem_.fields[field].evolves())
            add(sizeof(cl_mem), &pass.fields[field].out.buffer);
    for (const Parameter& parameter : problem_.parameters)
        add(parameter.type.size, parameter.value.data());

    device_.commands().launch(kernel, layout_.groups * tiling_.items, tiling_.items, "launching the stencil's kernel");
}

} // namespace clfleet::stencil
