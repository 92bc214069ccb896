#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace clfleet::kernel {

/// A user's program as one text, so that the cache's key and the rewriter see all of it.
struct Source {
    /// Included files are in place, and #line directives keep the user's files and lines.
    std::string text;
    /// For the compiler; without -I, unless the text is incomplete.
    std::string options;
    /// False if the compiler has to read further files, as for `#include MACRO`.
    bool complete = true;
    /// A hash of what the compiler sees, wherever the files lie.
    std::uint64_t identity = 0;
};

/// Throws Error for options that cannot be understood, or for text that is not source code or is too long.
Source source_from_text(std::string_view text, std::string_view options);
/// Also throws if the file cannot be read.
Source source_from_file(const std::filesystem::path& file, std::string_view options);

} // namespace clfleet::kernel
