#include "device/program.hpp"

#include "device/build_log.hpp"
#include "device/cache.hpp"
#include "trace/trace.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace clfleet::device {
namespace {

std::string log_of(const Device& device, const ProgramHandle& program, std::string_view source) {
    auto log = query<std::string>(clGetProgramBuildInfo, program.get(), device.id(), CL_PROGRAM_BUILD_LOG);
    log.erase(log.find_last_not_of(" \n\r\t") + 1);
    return with_source_places(log, source);
}

cl_int build(const Device& device, const ProgramHandle& program, std::string_view options) {
    const trace::Span span(trace::Kind::compile, "build a program");
    cl_device_id id = device.id();
    return clBuildProgram(program.get(), 1, &id, (std::string(options) + device.own_options()).c_str(), nullptr,
                          nullptr);
}

/// OpenCL promises the parameters' names and types only for programs built from source.
bool describes_parameters(const ProgramHandle& program) {
    const auto names = query<std::string>(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES);
    const KernelHandle kernel(clCreateKernel(program.get(), names.substr(0, names.find(';')).c_str(), nullptr));
    std::size_t size = 0;
    return !kernel || clGetKernelArgInfo(kernel.get(), 0, CL_KERNEL_ARG_NAME, 0, nullptr, &size) !=
                          CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

/// Null if the driver will not have the binary.
ProgramHandle from_binary(const Device& device, std::string_view binary, std::string_view options) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_device_id id = device.id();
    ProgramHandle program(clCreateProgramWithBinary(device.context(), 1, &id, &size, &bytes, nullptr, nullptr));
    const bool usable = program && build(device, program, options) == CL_SUCCESS &&
                        (options.find("-cl-kernel-arg-info") == options.npos || describes_parameters(program));
    return usable ? program : ProgramHandle();
}

/// Whether the compiler might read something that the cache's key does not hold.
bool may_read_files(std::string_view source, std::string_view options) {
    for (auto at = source.find("include", 1); at != source.npos; at = source.find("include", at + 1)) {
        const auto before = source.find_last_not_of(" \t\\\r\n", at - 1);
        if (before != source.npos && source[before] == '#')
            return true;
    }
    return source.find("__has_include") != source.npos || options.find("-include") != options.npos;
}

std::string key_of(const Device& device, std::string_view source, std::string_view options) {
    std::string key = fmt::format("program 1\n{}\n{}{}\n", device.model(), options, device.own_options());
    // Drivers take further options from these.
    for (const char* variable :
         {"POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"})
        if (const char* value = std::getenv(variable))
            key += fmt::format("{}={}\n", variable, value);
    return key.append(1, '\0').append(source);
}

} // namespace

ProgramHandle compile_program(const Device& device, std::string_view source, std::string_view options) {
    const std::string terminated(source);
    const char* text = terminated.c_str();
    cl_int status = CL_SUCCESS;
    ProgramHandle program(clCreateProgramWithSource(device.context(), 1, &text, nullptr, &status));
    device.check(status, "clCreateProgramWithSource");
    status = build(device, program, options);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS)
        throw CompileError(fmt::format("the program does not compile on {} with the options '{}':\n{}", device.where(),
                                       options, log_of(device, program, source)));
    device.check(status, "clBuildProgram");
    return program;
}

std::string binary_of(const Device& device, const ProgramHandle& program) {
    const trace::Span span(trace::Kind::compile, "finish a program for the cache");
    std::string binary(query<std::size_t>(clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES), '\0');
    char* bytes = binary.data();
    device.check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr),
                 "clGetProgramInfo");
    return binary;
}

ProgramHandle build_program(const Device& device, std::string_view source, std::string_view options,
                            std::string* warnings) {
    ProgramHandle program;
    std::string log;
    if (!may_read_files(source, options)) {
        // An entry is the log, a NUL, and the binary.
        const std::string entry = Cache(device.settings()).load_or_make(key_of(device, source, options), [&] {
            program = compile_program(device, source, options);
            return log_of(device, program, source) + '\0' + binary_of(device, program);
        });
        log = entry.substr(0, entry.find('\0'));
        if (!program)
            program = from_binary(device, std::string_view(entry).substr(log.size() + 1), options);
    }
    if (!program) {
        program = compile_program(device, source, options);
        log = log_of(device, program, source);
    }
    if (warnings)
        *warnings = log;
    return program;
}

KernelHandle make_kernel(const Device& device, const ProgramHandle& program, const std::string& name) {
    cl_int status = CL_SUCCESS;
    KernelHandle kernel(clCreateKernel(program.get(), name.c_str(), &status));
    device.check(status, fmt::format("creating the kernel '{}'", name));
    return kernel;
}

} // namespace clfleet::device
