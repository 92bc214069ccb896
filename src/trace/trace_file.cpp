#include "trace/trace_file.hpp"

#include <clfleet/error.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <system_error>

namespace clfleet::trace {
namespace {

constexpr std::string_view head = R"({"displayTimeUnit":"ns","traceEvents":[)"
                                  "\n"
                                  R"({"ph":"M","name":"process_sort_index","pid":0,"args":{"sort_index":0}})";
constexpr std::string_view tail = "\n]}\n";

/// Of the whole file. On a network file system, taking it also shows what other hosts have written.
bool set_lock(int descriptor, short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    int result = 0;
    do
        result = ::fcntl(descriptor, F_SETLKW, &lock);
    while (result != 0 && errno == EINTR);
    return result == 0;
}

} // namespace

TraceFile::TraceFile(std::string path, Mode mode)
    : path_(std::move(path)),
      descriptor_(
          ::open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | (mode == Mode::create ? O_CREAT : 0), 0666)) {
    if (descriptor_ < 0)
        throw Error(failure());
    // Also fails for a pipe, and where locks do not work.
    if (mode == Mode::create && !(set_lock(descriptor_, F_WRLCK) && ::ftruncate(descriptor_, 0) == 0 &&
                                  write_at(0, std::string(head).append(tail)) && set_lock(descriptor_, F_UNLCK))) {
        const std::string reason = failure();
        ::close(descriptor_);
        throw Error(reason);
    }
}

TraceFile::~TraceFile() {
    ::close(descriptor_);
}

std::string TraceFile::failure() const {
    return fmt::format("cannot write the trace '{}': {}. Name a regular file in a folder that every host has.", path_,
                       std::generic_category().message(errno));
}

bool TraceFile::write_at(std::size_t offset, std::string_view text) const {
    while (!text.empty()) {
        const ssize_t count = ::pwrite(descriptor_, text.data(), text.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return false;
        offset += count;
        text.remove_prefix(count);
    }
    return true;
}

void TraceFile::append(std::string events) {
    if (!set_lock(descriptor_, F_WRLCK))
        throw Error(failure());
    const auto unlock = [](const int* descriptor) { set_lock(*descriptor, F_UNLCK); };
    const std::unique_ptr<const int, decltype(unlock)> unlocker(&descriptor_);

    struct stat status {};
    if (::fstat(descriptor_, &status) != 0)
        throw Error(failure());
    if (static_cast<std::size_t>(status.st_size) < head.size() + tail.size())
        throw Error(fmt::format("the trace '{}' has been emptied by another program.", path_));
    const std::size_t end = status.st_size - tail.size();
    if (write_at(end, events.append(tail)))
        return;
    const std::string reason = failure();
    const bool restored = ::ftruncate(descriptor_, status.st_size) == 0 && write_at(end, tail);
    throw Error(restored ? reason : reason + " Its last event may be cut short.");
}

} // namespace clfleet::trace
