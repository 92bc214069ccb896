#pragma once

#include "device/device.hpp"
#include "kernel/source.hpp"

#include <clfleet/kernel.hpp>

namespace clfleet::kernel {

/// A kernel's parameter in the driver's words.
struct Declaration {
    std::string name;
    /// Without the `*` of a pointer.
    std::string type;
    Parameter::Space space = Parameter::Space::value;
    bool is_const = false;
    /// An image, a sampler, a pipe or a queue.
    bool is_object = false;
};

/// The kernel's program must have been built with -cl-kernel-arg-info.
std::vector<Declaration> read_declarations(const device::KernelHandle& kernel);

/// What the names of a program's types mean.
class TypeNames {
public:
    /// Has the compiler resolve those that OpenCL itself does not define. What it cannot resolve is taken for `void`.
    TypeNames(device::Device& device, const Source& source, std::span<const Declaration> declarations);

    /// Throws Error, naming `kernel`, for a parameter that no array or value can be passed to.
    [[nodiscard]] Parameter parameter(const Declaration& declaration, std::string_view kernel) const;

private:
    std::vector<std::pair<std::string, ElementType>> resolved_;
};

} // namespace clfleet::kernel
