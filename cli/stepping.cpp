#include "stepping.hpp"

#include "progress_bar.hpp"

#include <fmt/core.h>

#include <chrono>

namespace clfleet::cli {

void CheckpointOptions::declare(Options& options) {
    options.value("--checkpoint", "DIR", folder, "Save progress in DIR, and resume from it");
    options.value("--checkpoint-every", "STEPS", every, "How often to save (default: about once a minute)");
}

void CheckpointOptions::check() const {
    if (every && !folder)
        throw UsageError("--checkpoint-every needs --checkpoint DIR");
    if (folder && folder->empty())
        throw UsageError("--checkpoint needs a folder's name");
    require_at_least(1, every.value_or(1), "--checkpoint-every");
}

std::string run_steps(const Fleet& fleet, const Shape& grid, Index steps,
                      const std::function<Stepped(const ShowProgress&)>& run) {
    ProgressBar bar(speaks(fleet), steps);
    const auto start = std::chrono::steady_clock::now();
    const Stepped stepped = run(bar.visible() ? [&](Index done) { bar.show(done); } : ShowProgress());
    fleet.finish();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    std::string line = fmt::format("{} step{} of {} cells in {:.3f} s ({:.4g} Gcell/s) with {}", stepped.steps,
                                   stepped.steps == 1 ? "" : "s", grid.size(), seconds,
                                   1e-9 * grid.size() * stepped.steps / seconds, fleet.description());
    if (stepped.resumed_from > 0)
        line += fmt::format("; resumed from step {}", stepped.resumed_from);
    if (stepped.change)
        line += fmt::format("; {}, with a last change of {:g}", stepped.converged ? "converged" : "not converged",
                            *stepped.change);
    return line;
}

} // namespace clfleet::cli
