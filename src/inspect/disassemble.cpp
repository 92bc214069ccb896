#include "device/program.hpp"
#include "inspect/machine_code.hpp"
#include "io/descriptor.hpp"
#include "kernel/source.hpp"
#include "runtime/fleet_state.hpp"

#include <clfleet/inspect.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace clfleet {
namespace inspect {
namespace {

std::string pocl_size(const Range& group) {
    const auto extent = [&](int axis) { return axis < group.dimensions ? group.extents[axis] : 1; };
    return group.dimensions == 0 ? "" : fmt::format("{}-{}-{}", extent(0), extent(1), extent(2));
}

KernelFacts facts_of(const device::Device& device, const device::ProgramHandle& program, const std::string& name,
                     const Range& group) {
    const device::KernelHandle kernel = make_kernel(device, program, name);
    const auto ask = [&]<class T>(T, cl_kernel_work_group_info key) {
        return device::query<T>(clGetKernelWorkGroupInfo, kernel.get(), device.id(), key);
    };
    const auto required = ask(std::array<std::size_t, 3>(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    KernelFacts facts{name, ask(cl_ulong(), CL_KERNEL_LOCAL_MEM_SIZE), ask(cl_ulong(), CL_KERNEL_PRIVATE_MEM_SIZE),
                      ask(std::size_t(), CL_KERNEL_WORK_GROUP_SIZE), pocl_size(group)};
    if (required[0] != 0) {
        facts.group = pocl_size({required[0], required[1], required[2]});
        if (group.dimensions != 0 && facts.group != pocl_size(group))
            throw Error(fmt::format("kernel '{}' requires work-groups of {},{},{}.", name, required[0], required[1],
                                    required[2]));
    }
    return facts;
}

void check_group(const device::Device& device, const Range& group) {
    auto room =
        static_cast<Index>(device::query<std::size_t>(clGetDeviceInfo, device.id(), CL_DEVICE_MAX_WORK_GROUP_SIZE));
    const Index most = room;
    for (int axis = 0; axis < group.dimensions; ++axis) {
        if (group.extents[axis] < 1 || group.extents[axis] > room)
            throw Error(fmt::format("a work-group on {} has from 1 to {} work-items.", device.where(), most));
        room /= group.extents[axis];
    }
}

/// PoCL then adds code for these work-group sizes to the binaries that it is asked for.
void ask_pocl_for_sizes(const std::vector<KernelFacts>& kernels) {
    std::string sizes;
    for (const KernelFacts& kernel : kernels)
        if (!kernel.group.empty())
            sizes += (sizes.empty() ? "" : ",") + kernel.group;
    if (!sizes.empty())
        setenv("POCL_BINARY_SPECIALIZE_WG", sizes.c_str(), /*overwrite=*/1);
}

std::string disassemble_on(const device::Device& device, const kernel::Source& source, const std::string& file,
                           std::string_view wanted, const Range& group) {
    check_group(device, group);
    const device::ProgramHandle program = compile_program(device, source.text, source.options);
    std::vector<KernelFacts> kernels;
    std::string all;
    std::istringstream names(device::query<std::string>(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES));
    for (std::string name; std::getline(names, name, ';');) {
        all += (all.empty() ? "" : ", ") + name;
        if (wanted.empty() || wanted == name)
            kernels.push_back(facts_of(device, program, name, group));
    }
    if (all.empty())
        throw Error(fmt::format("{} has no kernel.", file));
    if (kernels.empty())
        throw Error(fmt::format("{} has no kernel '{}'. Its kernels are: {}", file, wanted, all));
    ask_pocl_for_sizes(kernels);
    const DeviceInfo& info = device.info();
    return fmt::format("device {}: {} ({}, driver {})\n{}", info.index, info.name, info.platform, info.driver,
                       describe_binary(binary_of(device, program), kernels));
}

} // namespace
} // namespace inspect

std::string disassemble(const Fleet& fleet, const std::filesystem::path& file, std::string_view kernel,
                        std::string_view options, const Range& group) {
    const kernel::Source source = kernel::source_from_file(file, options);
    std::set<std::string> models;
    std::string text;
    for (const auto& device : fleet.state()->devices())
        if (models.insert(device->model()).second)
            text +=
                (text.empty() ? "" : "\n") + inspect::disassemble_on(*device, source, io::quote(file), kernel, group);
    return text;
}

} // namespace clfleet
