#pragma once

#include "device/device.hpp"

#include <string_view>

namespace clfleet::device {

/// Builds `source`, which includes no files, or takes it from the disk cache. Any thread may call.
/// Throws Error with the compiler's log.
ProgramHandle build_program(const Device& device, std::string_view source, std::string_view options = {});

/// Throws Error if the program has no such kernel.
KernelHandle make_kernel(const Device& device, const ProgramHandle& program, const std::string& name);

/// Sets the kernel's arguments from the first on, each by its bytes.
template <class... Values>
void set_arguments(const KernelHandle& kernel, const Values&... values) {
    cl_uint index = 0;
    (check(clSetKernelArg(kernel.get(), index++, sizeof values, &values), "clSetKernelArg"), ...);
}

} // namespace clfleet::device
