#pragma once

#include "kernel/device_kernel.hpp"
#include "kernel/program_state.hpp"

namespace clfleet::kernel {

/// A launch whose range and arguments suit the kernel, for an engine that cuts and feeds it itself.
struct BoundLaunch : Candidate {
    Checker& checker;
    const Traits& traits;
    /// Kept for the stream engine: the kernel has been seen to take far less time than the copies of its data.
    bool& outruns_link;
};
using Engine = std::function<void(const BoundLaunch&)>;

/// A kernel on all of a rank's devices. It turns a launch into the runtime's task, and is that task's work.
class KernelState final : runtime::Work {
public:
    /// Collective. `program` must outlive this.
    KernelState(ProgramState& program, std::string_view name);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
    [[nodiscard]] runtime::FleetState& fleet() const { return fleet_; }
    /// See Launch. An `engine` takes the place of the checks and the runtime, and gets empty ranges too.
    void launch(const Extent& extent, std::span<const Argument> arguments, const Engine& engine = {});

private:
    void agree_on_limits();
    void prepare(const Extent& extent, std::span<const Argument> arguments);
    void enqueue(const runtime::Piece& piece) override;
    bool needs_whole_array(std::size_t device_number, std::size_t use) override;

    ProgramState& program_;
    runtime::FleetState& fleet_;
    Checker& checker_;
    std::string name_;
    /// For errors: "kernel 'blur'".
    std::string title_;
    std::uint64_t identity_;
    Traits traits_;
    std::vector<Parameter> parameters_;
    std::deque<DeviceKernel> devices_;
    std::size_t free_local_bytes_ = -1;

    CheckSchedule schedule_;
    bool outruns_link_ = false;
    Call call_;
    /// What `call_.geometry` was resolved from.
    std::optional<std::pair<Extent, bool>> resolved_;
};

} // namespace clfleet::kernel
