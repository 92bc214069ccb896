#pragma once

#include "device/device.hpp"

#include <string_view>

namespace clfleet::device {

/// The compiler refused a source or its options.
class CompileError : public Error {
public:
    using Error::Error;
};

/// Builds `source`, or takes it from the disk cache; a source that includes files is never cached. Any thread may call.
/// `warnings`, if given, receives the first build's log. Throws CompileError with the compiler's log.
ProgramHandle build_program(const Device& device, std::string_view source, std::string_view options = {},
                            std::string* warnings = nullptr);

/// The same, always from source.
ProgramHandle compile_program(const Device& device, std::string_view source, std::string_view options);

/// In the driver's own format.
std::string binary_of(const Device& device, const ProgramHandle& program);

/// Throws Error if the program has no such kernel.
KernelHandle make_kernel(const Device& device, const ProgramHandle& program, const std::string& name);

} // namespace clfleet::device
