#include "kernel/device_program.hpp"

#include "device/program.hpp"
#include "kernel/shift_probe.hpp"

#include <fmt/core.h>

#include <sstream>

namespace clfleet::kernel {

DeviceProgram::DeviceProgram(device::Device& device, const Outline& outline)
    : device_(device), outline_(outline), needs_range_(needs_built_in_range(outline)) {
    const Source& source = outline.source();
    const std::string describing = source.options + "-cl-kernel-arg-info";
    // NVIDIA's compiler fails when asked to describe a kernel without parameters, so then a copy is described.
    const std::string copy = with_placeholders(outline);
    as_written_ = build_program(device, source.text, copy.empty() ? describing : source.options, &warnings_);
    const device::ProgramHandle described = copy.empty() ? as_written_ : build_program(device, copy, describing);

    std::istringstream names(device::query<std::string>(clGetProgramInfo, described.get(), CL_PROGRAM_KERNEL_NAMES));
    for (std::string name; std::getline(names, name, ';');) {
        kernels_[name] = read_declarations(make_kernel(device, described, name));
        std::erase_if(kernels_[name], [](const Declaration& each) { return each.name == placeholder; });
    }
}

Pointers DeviceProgram::find_pointers() {
    shifts_pointers_ = can_shift_pointers(device_);
    Pointers pointers;
    for (const auto& [kernel, declarations] : kernels_) {
        std::vector<std::string>& names = pointers[kernel];
        for (const Declaration& each : declarations)
            if (shifts_pointers_ && each.space == Parameter::Space::global && !each.is_object)
                names.push_back(each.name);
    }
    return pointers;
}

device::ProgramHandle DeviceProgram::rewritten(const Variant& variant) {
    if (const auto built = variants_.find(variant); built != variants_.end())
        return built->second;
    if (variants_.size() == most_variants)
        variants_.clear();
    if (!pointers_)
        pointers_ = find_pointers();
    try {
        const std::string text = rewrite(outline_, *pointers_, variant);
        return variants_[variant] = build_program(device_, text, outline_.source().options + "-w");
    } catch (const device::CompileError& error) {
        if (!variant.range) {
            needs_range_ = true;
            return {};
        }
        if (pointers_->empty())
            throw Error(fmt::format("a launch cannot be divided, since the work-item functions cannot be replaced in "
                                    "its source. Pass an array bare to run it on one device. With them replaced, {}",
                                    error.what()));
        pointers_->clear();
        return rewritten(variant);
    }
}

} // namespace clfleet::kernel
