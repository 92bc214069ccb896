// Long runs that survive being killed. See docs/checkpoints.md.
#pragma once

#include <clfleet/stencil.hpp>

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace clfleet {

/// Where and how often a run saves its state.
struct Checkpointing {
    /// Made if it is missing. Empty for no checkpoints.
    std::filesystem::path folder;
    /// Saves whenever the count of steps reaches a multiple of this. With 0 the clock decides.
    Index every = 0;
    /// By the clock: the least time between saves, which grows so that saving takes at most a twentieth of the run.
    double seconds = 60;
};

/// Any computation that proceeds in steps.
struct SteppedJob {
    /// Names and values of whatever decides the result, besides the arrays.
    std::vector<std::pair<std::string, std::string>> settings;
    /// The arrays that steps change, holding their initial values.
    std::vector<AnyArray> state;
    /// The arrays that steps only read.
    std::vector<AnyArray> inputs;
    /// Takes `count` steps, after `done` earlier ones. Collective.
    std::function<Stepped(Index done, Index count)> advance;
};

/// Takes the job's steps up to number `steps`, starting from the folder's checkpoint if there is one, whatever ranks
/// and devices wrote it. Collective. The result counts only the steps that this call took.
/// Throws Error, and leaves the folder as it is, if the checkpoint is damaged, of another job, or beyond `steps`.
Stepped run_with_checkpoints(const Fleet& fleet, const SteppedJob& job, Index steps, const Checkpointing& saving);

/// The same for `stencil.run(steps, options)`. The `done` of `options.on_progress` includes the restored steps.
Stepped run_with_checkpoints(Stencil& stencil, Index steps, const Checkpointing& saving, const Stepping& options = {});

} // namespace clfleet
