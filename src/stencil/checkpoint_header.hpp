// The text that starts a checkpoint; docs/checkpoints.md gives its format.
#pragma once

#include <clfleet/files.hpp>

namespace clfleet::stencil {

struct CheckpointHeader {
    std::uint64_t step = 0;
    std::uint64_t checksum = 0;
    /// A line for each setting and array of the job.
    std::string identity;

    /// Throws Error if `read_checkpoint_header` would not take so much.
    [[nodiscard]] std::string text() const;
    bool operator==(const CheckpointHeader&) const = default;
};

/// The file's start, up to and including its first empty line.
[[nodiscard]] std::string read_checkpoint_header(const InputFile& file);

/// Throws Error unless `text`, from the file `path`, is the header of a job with this identity.
[[nodiscard]] CheckpointHeader parse_checkpoint_header(std::string_view text, std::string_view identity,
                                                       const std::filesystem::path& path);

[[noreturn]] void refuse_checkpoint(const std::filesystem::path& path, std::string_view reason);

} // namespace clfleet::stencil
