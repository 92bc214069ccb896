// What `stencil` and `heat step` share: checkpoints, the progress bar and the closing line.
#pragma once

#include "command.hpp"

#include <clfleet/checkpoint.hpp>

namespace clfleet::cli {

struct CheckpointOptions {
    void declare(Options& options);
    void check() const;
    [[nodiscard]] Checkpointing saving() const { return {folder.value_or(""), every.value_or(0)}; }

    std::optional<std::string> folder;
    std::optional<Index> every;
};

using ShowProgress = std::function<void(Index done)>;

/// Calls `run`, which takes up to `steps` steps over `grid`, under a progress bar. Collective.
/// Returns a line that says which devices ran them and how fast.
[[nodiscard]] std::string run_steps(const Fleet& fleet, const Shape& grid, Index steps,
                                    const std::function<Stepped(const ShowProgress&)>& run);

} // namespace clfleet::cli
