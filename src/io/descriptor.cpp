#include "io/descriptor.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <cerrno>
#include <charconv>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace clfleet::io {
namespace {

namespace fs = std::filesystem;

bool in_descriptor_folder(const fs::path& path) {
    std::error_code missing;
    return fs::equivalent(path.parent_path(), "/dev/fd", missing);
}

/// Repeats a read or write that was interrupted, or that met a descriptor which its owner made non-blocking.
template <class Call>
std::size_t transfer(const Descriptor& file, short direction, Call call) {
    for (;;) {
        const ssize_t count = call();
        if (count >= 0)
            return static_cast<std::size_t>(count);
        if (errno == EAGAIN) {
            pollfd ready{file.number(), direction, 0};
            ::poll(&ready, 1, -1);
        } else if (errno != EINTR) {
            throw_system_error(direction == POLLIN ? "read" : "write", file.name());
        }
    }
}

} // namespace

void throw_system_error(std::string_view action, std::string_view name) {
    throw Error(fmt::format("cannot {} {}: {}", action, name, std::generic_category().message(errno)));
}

std::string quote(const fs::path& path) {
    return "'" + path.string() + "'";
}

fs::path follow_links(fs::path path) {
    constexpr int longest_chain = 40; // past this the system itself reports a loop
    for (int link = 0; link < longest_chain && !in_descriptor_folder(path); ++link) {
        std::error_code not_a_link;
        const fs::path target = fs::read_symlink(path, not_a_link);
        if (not_a_link)
            break;
        path = path.parent_path() / target;
    }
    return path;
}

std::optional<int> inherited_descriptor(const fs::path& path, int dash) {
    if (path == "-")
        return dash;
    const fs::path end = follow_links(path);
    if (!in_descriptor_folder(end))
        return std::nullopt;
    const std::string digits = end.filename();
    int number = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

Descriptor::Descriptor(Descriptor&& other) noexcept
    : number_(std::exchange(other.number_, -1)), name_(std::move(other.name_)) {}

Descriptor::~Descriptor() {
    if (number_ >= 0)
        ::close(number_);
}

Descriptor Descriptor::open(const fs::path& path, int access) {
    const bool reading = access == O_RDONLY;
    std::string name = quote(path);
    if (path == "-")
        name = reading ? "standard input" : "standard output";
    const auto inherited = inherited_descriptor(path, reading ? STDIN_FILENO : STDOUT_FILENO);
    const int number = inherited ? ::fcntl(*inherited, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), access | O_CLOEXEC);
    if (number < 0)
        throw_system_error(reading ? "read" : "write", name);
    return {number, std::move(name)};
}

struct stat Descriptor::status() const {
    struct stat result {};
    if (::fstat(number_, &result) != 0)
        throw_system_error("examine", name_);
    return result;
}

std::size_t Descriptor::read_some(std::span<std::byte> bytes) const {
    return transfer(*this, POLLIN, [&] { return ::read(number_, bytes.data(), bytes.size()); });
}

std::size_t Descriptor::read_some_at(std::uint64_t offset, std::span<std::byte> bytes) const {
    return transfer(*this, POLLIN,
                    [&] { return ::pread(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
}

void Descriptor::write(std::span<const std::byte> bytes) const {
    while (!bytes.empty())
        bytes = bytes.subspan(transfer(*this, POLLOUT, [&] { return ::write(number_, bytes.data(), bytes.size()); }));
}

void Descriptor::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        const std::size_t count = transfer(
            *this, POLLOUT, [&] { return ::pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
        offset += count;
        bytes = bytes.subspan(count);
    }
}

void Descriptor::sync() const {
    // EINVAL: the file system has nothing of the kind to do.
    if (::fsync(number_) != 0 && errno != EINVAL)
        throw_system_error("write", name_);
}

void Descriptor::close() {
    if (::close(std::exchange(number_, -1)) != 0 && errno != EINTR)
        throw_system_error("write", name_);
}

} // namespace clfleet::io
