// An open file descriptor whose calls retry when interrupted and throw errors that name the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <sys/stat.h>

namespace clfleet::io {

/// Throws "cannot <action> <name>: <what errno means>".
[[noreturn]] void throw_system_error(std::string_view action, std::string_view name);

[[nodiscard]] std::string quote(const std::filesystem::path& path);

/// Where `path` leads after every symbolic link at its end, whether or not a file is there.
/// Stops at /dev/fd/N, which names an open descriptor rather than a place.
[[nodiscard]] std::filesystem::path follow_links(std::filesystem::path path);

/// The descriptor of this process that `path` names: `dash` for "-", 1 for /dev/stdout, N for /dev/fd/N.
[[nodiscard]] std::optional<int> inherited_descriptor(const std::filesystem::path& path, int dash);

class Descriptor {
public:
    /// Owns `number`, which is negative for no file. `name` is for messages.
    Descriptor(int number, std::string name) : number_(number), name_(std::move(name)) {}
    Descriptor(Descriptor&& other) noexcept;
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor();

    /// Opens an existing file, or duplicates the descriptor that `path` names. `access` is O_RDONLY or O_WRONLY.
    [[nodiscard]] static Descriptor open(const std::filesystem::path& path, int access);

    [[nodiscard]] int number() const { return number_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] struct stat status() const;

    /// These return 0 at the end of the file.
    [[nodiscard]] std::size_t read_some(std::span<std::byte> bytes) const;
    [[nodiscard]] std::size_t read_some_at(std::uint64_t offset, std::span<std::byte> bytes) const;

    void write(std::span<const std::byte> bytes) const;
    void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
    void sync() const;

    /// Network file systems report a failed write only here.
    void close();

private:
    int number_;
    std::string name_;
};

} // namespace clfleet::io
