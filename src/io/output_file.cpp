// Atomic replacement: a temporary file beside the destination takes its name once it is whole.
#include "io/output_file.hpp"

#include "io/parallel_writer.hpp"
#include "io/stream_output.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <cerrno>
#include <optional>
#include <random>

#include <fcntl.h>
#include <unistd.h>

namespace clfleet::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_ending = ".clfleet-part";

/// How the temporary names for `target` start. A long name is cut to leave room for the rest.
std::string temporary_start(const fs::path& target) {
    return "." + target.filename().string().substr(0, 200) + ".";
}

/// A name beside `target` that is removed, if anything still has it, at the end of the scope.
class TemporaryName {
public:
    explicit TemporaryName(const fs::path& target) {
        std::random_device random;
        path_ = target.parent_path() /
                fmt::format("{}{:08x}{:08x}{}", temporary_start(target), random(), random(), temporary_ending);
    }
    TemporaryName(const TemporaryName&) = delete;
    TemporaryName& operator=(const TemporaryName&) = delete;
    ~TemporaryName() { ::unlink(path_.c_str()); }

    [[nodiscard]] const char* c_str() const { return path_.c_str(); }

private:
    fs::path path_;
};

/// A file without a name vanishes even if the process is killed. Returns -1 where the system has no such files.
int create_nameless([[maybe_unused]] const fs::path& folder, [[maybe_unused]] mode_t mode) {
#ifdef O_TMPFILE
    if (::access("/proc/self/fd", X_OK) == 0)
        return ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#endif
    return -1;
}

struct Destination {
    fs::path path;                  ///< Absolute, and past any symbolic links.
    std::optional<struct stat> old; ///< The file that is there now.
    Sync sync;
};

class Replacement final : public ParallelWriter {
public:
    Replacement(Destination destination, std::unique_ptr<TemporaryName> temporary, Descriptor file,
                std::uint64_t reserved, Writers writers)
        : ParallelWriter(std::move(file), reserved, writers == Writers::this_process,
                         destination.sync == Sync::always || destination.old),
          destination_(std::move(destination)), temporary_(std::move(temporary)),
          between_hosts_(writers == Writers::many_hosts) {}

    void finish() override {
        if (destination_.old)
            keep_permissions(*destination_.old);
        const std::string name = file().name();
        flush(); // first, so that the temporary name exists only for an instant
        if (nameless() &&
            ::linkat(AT_FDCWD, descriptor_path("self").c_str(), AT_FDCWD, temporary_->c_str(), AT_SYMLINK_FOLLOW) != 0)
            throw_system_error("write", name);
        close();
        if (::rename(temporary_->c_str(), destination_.path.c_str()) != 0)
            throw_system_error("replace", name);
        if (destination_.sync == Sync::always)
            Descriptor::open(destination_.path.parent_path(), O_RDONLY).sync();
    }

    [[nodiscard]] Ticket ticket() const override {
        if (between_hosts_ && !keep_writes_apart(file()))
            return {};
        Ticket ticket{.reserved = reserved(), .synced = synced(), .between_hosts = between_hosts_};
        std::string path = temporary_->c_str();
        if (nameless()) {
            path = descriptor_path(std::to_string(::getpid()));
            ticket.inode = file().status().st_ino;
            ticket.device = file().status().st_dev;
        }
        if (path.size() < ticket.path.size())
            path.copy(ticket.path.data(), path.size());
        return ticket;
    }

private:
    [[nodiscard]] bool nameless() const { return ::access(temporary_->c_str(), F_OK) != 0; }

    [[nodiscard]] std::string descriptor_path(std::string_view process) const {
        return fmt::format("/proc/{}/fd/{}", process, file().number());
    }

    void keep_permissions(const struct stat& old) const {
        mode_t mode = old.st_mode & ACCESSPERMS;
        const int number = file().number();
        if (::fchown(number, old.st_uid, old.st_gid) != 0 && ::fchown(number, static_cast<uid_t>(-1), old.st_gid) != 0)
            mode &= static_cast<mode_t>(~S_IRWXG); // the old group's rights must not pass to another group
        ::fchmod(number, mode);                    // some file systems have no modes
    }

    Destination destination_;
    std::unique_ptr<TemporaryName> temporary_;
    bool between_hosts_;
};

std::unique_ptr<OutputFile> create_replacement(Destination destination, const std::string& name, std::uint64_t size,
                                               Writers writers) {
    // Renaming would get round a file's write protection.
    if (destination.old && ::access(destination.path.c_str(), W_OK) != 0)
        throw_system_error("replace", name);
    const mode_t mode = destination.old ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    auto temporary = std::make_unique<TemporaryName>(destination.path);
    int number = writers == Writers::many_hosts ? -1 : create_nameless(destination.path.parent_path(), mode);
    if (number < 0)
        number = ::open(temporary->c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (number < 0)
        throw_system_error("create", name);
    Descriptor file(number, name);
    const std::uint64_t reserved = reserve(file, size);
    return std::make_unique<Replacement>(std::move(destination), std::move(temporary), std::move(file), reserved,
                                         writers);
}

} // namespace

std::unique_ptr<OutputFile> create_output(const fs::path& path, std::uint64_t size, Writers writers, Sync sync) {
    if (path.empty())
        throw Error("cannot write a file whose name is empty");
    const std::string name = quote(path);
    std::optional<struct stat> old;
    if (struct stat status{}; ::stat(path.c_str(), &status) == 0)
        old = status;
    else if (errno != ENOENT)
        throw_system_error("create", name);
    if (inherited_descriptor(path, STDOUT_FILENO) || (old && !S_ISREG(old->st_mode)))
        return std::make_unique<StreamOutput>(Descriptor::open(path, O_WRONLY));
    return create_replacement({fs::absolute(follow_links(path)), old, sync}, name, size, writers);
}

void remove_leftovers(const fs::path& path) {
    const fs::path target = fs::absolute(follow_links(path));
    remove_leftovers(target.parent_path(), temporary_start(target).substr(1));
}

void remove_leftovers(const fs::path& folder, std::string_view start) {
    const std::string hidden_start = fmt::format(".{}", start);
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
        const std::string name = file.filename();
        if (name.starts_with(hidden_start) && name.ends_with(temporary_ending))
            fs::remove(file, ignored);
    }
}

std::unique_ptr<OutputFile> join_output(const Ticket& ticket, const fs::path& path) {
    if (ticket.inode != 0) {
        // In another process namespace the same path is somebody else's file.
        struct stat status {};
        if (::stat(ticket.path.data(), &status) != 0)
            return nullptr;
        if (status.st_ino != ticket.inode || status.st_dev != ticket.device)
            return nullptr;
    }
    Descriptor file(::open(ticket.path.data(), O_RDWR | O_CLOEXEC), quote(path));
    if (file.number() < 0 || (ticket.between_hosts && !keep_writes_apart(file)))
        return nullptr;
    return std::make_unique<ParallelWriter>(std::move(file), ticket.reserved, false, ticket.synced);
}

} // namespace clfleet::io

void clfleet::write_file(const std::filesystem::path& path, std::uint64_t size,
                         const std::function<void(Output&)>& fill, Sync sync) try {
    const auto file = io::create_output(path, size, io::Writers::this_process, sync);
    fill(*file);
    file->finish();
} catch (...) {
    throw; // An exception that nothing catches unwinds nothing, and would leave the temporary file behind.
}
