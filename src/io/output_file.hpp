// The ways in which `write_file` reaches its destination.
#pragma once

#include <clfleet/files.hpp>

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>

namespace clfleet::io {

/// Which processes write parts of a file.
enum class Writers { this_process, this_host, many_hosts };

/// How another process finds a file that is being written. Plain bytes, so that it can be sent.
struct Ticket {
    std::array<char, 4096> path{}; ///< Empty if nobody else can write: the destination is a pipe, say.
    std::uint64_t inode = 0;       ///< Checked where `path` alone could name another file, or else 0.
    std::uint64_t device = 0;
    std::uint64_t reserved = 0;
    bool synced = false;
    bool between_hosts = false;
};

class OutputFile : public Output {
public:
    /// Completes this process's share. For the creator, which calls it last, that publishes the file.
    /// Without it nothing is published and nothing is left behind.
    virtual void finish() = 0;

    [[nodiscard]] virtual Ticket ticket() const { return {}; }
};

/// Starts the file `path`, as `write_file` describes it.
[[nodiscard]] std::unique_ptr<OutputFile> create_output(const std::filesystem::path& path, std::uint64_t size,
                                                        Writers writers, Sync sync);

/// Removes the temporary files that killed writers of `path` left. Nobody may be writing it now.
void remove_leftovers(const std::filesystem::path& path);
/// The same for all files in `folder` whose names begin with `start`.
void remove_leftovers(const std::filesystem::path& folder, std::string_view start);

/// Opens another process's file to write parts of it, or returns null if it cannot be reached from here.
/// `path` is for messages.
[[nodiscard]] std::unique_ptr<OutputFile> join_output(const Ticket& ticket, const std::filesystem::path& path);

} // namespace clfleet::io
