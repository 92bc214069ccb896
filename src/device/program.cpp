#include "device/program.hpp"

#include <fmt/core.h>

namespace clfleet::device {

ProgramHandle build_program(const Device& device, std::string_view source, std::string_view options) {
    const char* text = source.data();
    const std::size_t length = source.size();
    cl_int status = CL_SUCCESS;
    ProgramHandle program(clCreateProgramWithSource(device.context(), 1, &text, &length, &status));
    device.check(status, "clCreateProgramWithSource");
    cl_device_id id = device.id();
    status = clBuildProgram(program.get(), 1, &id, std::string(options).c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        throw Error(fmt::format("the program does not compile on {}:\n{}", device.where(),
                                query<std::string>(clGetProgramBuildInfo, program.get(), id, CL_PROGRAM_BUILD_LOG)));
    device.check(status, "clBuildProgram");
    return program;
}

KernelHandle make_kernel(const Device& device, const ProgramHandle& program, const std::string& name) {
    cl_int status = CL_SUCCESS;
    KernelHandle kernel(clCreateKernel(program.get(), name.c_str(), &status));
    device.check(status, fmt::format("creating the kernel '{}'", name));
    return kernel;
}

} // namespace clfleet::device
