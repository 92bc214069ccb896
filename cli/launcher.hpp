// `--ranks N`: this program starts itself through the MPI launcher.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clfleet::cli {

/// This process's rank if mpirun, srun or the like started it. Does not start MPI.
[[nodiscard]] std::optional<int> launcher_rank();

/// Replaces this process by the MPI launcher, running `ranks` copies of this program with `arguments` on this host.
/// The copies inherit this process's open files, so that no data passes through the launcher.
[[noreturn]] void relaunch(unsigned ranks, const std::vector<std::string>& arguments);

/// In a process that `relaunch` started, restores `arguments`, takes over the open files and returns true.
[[nodiscard]] bool resume_after_relaunch(std::vector<std::string>& arguments);

} // namespace clfleet::cli
