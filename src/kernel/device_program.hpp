#pragma once

#include "device/device.hpp"
#include "kernel/parameters.hpp"
#include "kernel/rewrite.hpp"

#include <map>

namespace clfleet::kernel {

/// A program on one device: built as written at once, and rewritten for divided launches when one needs it.
class DeviceProgram {
public:
    /// Both arguments must outlive this. Throws Error with the compiler's log.
    DeviceProgram(device::Device& device, const Outline& outline);

    [[nodiscard]] device::Device& device() const { return device_; }
    [[nodiscard]] const device::ProgramHandle& as_written() const { return as_written_; }
    [[nodiscard]] const std::string& warnings() const { return warnings_; }
    /// Every kernel's name and parameters.
    [[nodiscard]] const auto& kernels() const { return kernels_; }

    /// Whether variants need a range. It may turn true in `rewritten`, where the compiler shows the outline wrong.
    [[nodiscard]] bool needs_range() const { return needs_range_; }
    /// Null if the variant has no range and turns out to need one. Its kernels may lack the hidden parameters, where
    /// they could not be added. Throws Error if no rewriting at all compiles.
    [[nodiscard]] device::ProgramHandle rewritten(const Variant& variant);
    /// Whether the kernels that do have hidden parameters shift their `global` pointers.
    [[nodiscard]] bool shifts_pointers() const { return shifts_pointers_; }

    /// Each distinct range of a helper's costs a build, so those that are kept need a bound.
    static constexpr std::size_t most_variants = 64;

private:
    [[nodiscard]] Pointers find_pointers();

    device::Device& device_;
    const Outline& outline_;
    std::string warnings_;
    device::ProgramHandle as_written_;
    std::map<std::string, std::vector<Declaration>, std::less<>> kernels_;
    bool needs_range_;
    bool shifts_pointers_ = false;
    std::optional<Pointers> pointers_;
    std::map<Variant, device::ProgramHandle> variants_;
};

} // namespace clfleet::kernel
