#pragma once

#include "kernel/kernel_state.hpp"
#include "stream/chunks.hpp"

namespace clfleet::stream {

/// One call of a Stream, once it is planned.
struct Job {
    runtime::FleetState& fleet;
    const kernel::BoundLaunch& launch;
    std::span<const Flow> flows;
    const Chunks& chunks;

    [[nodiscard]] const runtime::Task& task() const { return launch.task; }
};

} // namespace clfleet::stream
