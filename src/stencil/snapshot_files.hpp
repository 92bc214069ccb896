#pragma once

#include "runtime/fleet_files.hpp"
#include "stencil/stepper.hpp"

namespace clfleet::stencil {

/// One snapshot's .npy files, one for each evolving field. Call each function once, in order: the slow ones are local,
/// so that another thread can make them. A file that is not published leaves nothing behind. All throw Error.
class SnapshotFiles {
public:
    /// For the fields as `stepper` holds them now. Collective.
    SnapshotFiles(const Fleet& fleet, const Problem& problem, const Stepper& stepper,
                  const std::filesystem::path& folder);

    /// Writes this rank's rows. Local.
    void write(const Snapshot& snapshot);
    /// Once every rank has written. Collective.
    void collect();
    /// Local.
    void publish();

private:
    struct File {
        std::unique_ptr<runtime::FleetOutput> output;
        std::string header;
        std::size_t row_bytes;
    };

    bool writes_headers_;
    std::vector<File> files_;
};

/// Removes the partial snapshots of these fields that killed jobs left in the folder. Local.
void remove_partial_snapshots(const Problem& problem, const std::filesystem::path& folder);

} // namespace clfleet::stencil
