#pragma once

#include <clfleet/checkpoint.hpp>

#include <optional>

namespace clfleet::stencil {

/// The one file in a checkpoint's folder; docs/checkpoints.md gives its format. Calls are collective and throw Error.
class CheckpointFile {
public:
    /// Identifies the job by its settings and by what its arrays hold now.
    CheckpointFile(const Fleet& fleet, const std::filesystem::path& folder, const SteppedJob& job);

    /// Loads the job's state and returns how many steps it has had, or nothing if there is no file yet.
    [[nodiscard]] std::optional<Index> restore(Index most_steps);

    /// Replaces the file, durably. At step 0 it holds no state, and only claims the folder for this job.
    void save(Index step) const;
    /// Removes the file. Local; throws nothing.
    void withdraw() const;

private:
    [[nodiscard]] std::string header(Index step, std::uint64_t checksum) const;
    [[nodiscard]] std::uint64_t state_size(Index step) const;

    Fleet fleet_;
    std::filesystem::path path_;
    std::vector<AnyArray> state_;
    /// A line for each setting and array.
    std::string identity_;
};

} // namespace clfleet::stencil
