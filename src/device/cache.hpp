#pragma once

#include <clfleet/settings.hpp>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace clfleet::device {

/// Bytes kept on disk between runs: compiled programs and tunings. Any number of threads and processes may use one
/// folder at once. It never throws for the disk's sake: a damaged entry is a miss, and a folder that cannot be written
/// stores nothing. A key holds everything that its value depends on.
class Cache {
public:
    explicit Cache(const Settings& settings);

    /// Empty if the user has no home and named no folder.
    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

    [[nodiscard]] std::optional<std::string> load(std::string_view key) const;
    /// Replaces the entry atomically, then removes the least recently used ones that exceed the size limit.
    void store(std::string_view key, std::string_view value) const;
    /// Loads the value, or stores what `make` returns. Of a host's callers that miss at once, one makes and the others
    /// wait for it.
    [[nodiscard]] std::string load_or_make(std::string_view key, const std::function<std::string()>& make) const;

private:
    [[nodiscard]] std::filesystem::path path_of(std::string_view key, std::string_view extension) const;
    void evict() const;

    std::filesystem::path folder_;
    std::uint64_t size_limit_;
};

} // namespace clfleet::device
