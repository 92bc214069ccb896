#pragma once

#include "io/output_file.hpp"
#include "io/stream_output.hpp"
#include "runtime/fleet_state.hpp"

#include <clfleet/files.hpp>

#include <mutex>

namespace clfleet::runtime {

/// The stages of the collective clfleet::write_file, in order. Any thread may make the local ones. All throw Error.
class FleetOutput final : public Output {
public:
    /// Collective.
    FleetOutput(FleetState& fleet, const std::filesystem::path& path, std::uint64_t size, Sync sync);

    /// Local. A rank that cannot reach the file keeps its parts.
    void write(std::uint64_t offset, std::span<const std::byte> bytes) override;
    /// After this rank's last write. Local.
    void close_share();
    /// Once that has succeeded on all ranks: rank 0 writes the parts that the others kept. Collective.
    void collect();
    /// Rank 0 gives the file its name. Local.
    void publish();

private:
    FleetState& fleet_;
    std::unique_ptr<io::OutputFile> file_;
    io::Parts kept_;
    std::mutex keeping_;
};

/// The collective clfleet::write_file, for code that has an array but no Fleet.
void write_file(FleetState& fleet, const std::filesystem::path& path, std::uint64_t size,
                const std::function<void(Output&)>& fill, Sync sync);

/// Has rank 0 make `folder` if it is missing. `purpose` is for the error. Collective.
void make_folder(FleetState& fleet, const std::filesystem::path& folder, std::string_view purpose);

} // namespace clfleet::runtime
