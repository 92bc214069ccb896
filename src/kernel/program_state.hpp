#pragma once

#include "kernel/check/checker.hpp"
#include "kernel/device_program.hpp"
#include "runtime/fleet_state.hpp"

#include <deque>

namespace clfleet::kernel {

/// A program on all of a rank's devices, and the kernels that have been taken from it.
class ProgramState {
public:
    /// Collective: if `read` or a build throws on one rank, all throw.
    ProgramState(std::shared_ptr<runtime::FleetState> fleet, const std::function<Source()>& read);
    ~ProgramState();

    [[nodiscard]] runtime::FleetState& fleet() const { return *fleet_; }
    [[nodiscard]] const Outline& outline() const { return *outline_; }
    [[nodiscard]] std::deque<DeviceProgram>& devices() { return devices_; }
    [[nodiscard]] Checker& checker() { return checker_; }
    /// Throws Error unless every device has the kernel, with the same parameters.
    [[nodiscard]] std::vector<Parameter> parameters_of(std::string_view kernel) const;
    [[nodiscard]] std::vector<std::string> kernel_names() const;
    /// Collective the first time for each name.
    [[nodiscard]] KernelState& kernel(std::string_view name);

private:
    void build();

    std::shared_ptr<runtime::FleetState> fleet_;
    Checker checker_;
    Source source_;
    std::optional<Outline> outline_;
    std::deque<DeviceProgram> devices_;
    std::optional<TypeNames> type_names_;
    std::map<std::string, std::unique_ptr<KernelState>, std::less<>> kernels_;
};

} // namespace clfleet::kernel
