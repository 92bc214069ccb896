#include "io/descriptor.hpp"
#include "trace/trace.hpp"

#include <clfleet/error.hpp>
#include <clfleet/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <optional>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace clfleet {
namespace {

/// What a pipe has given so far, in blocks that never move.
class Spool {
public:
    /// Reads from `pipe` until `limit` bytes are held or it ends.
    std::uint64_t length_up_to(const io::Descriptor& pipe, std::uint64_t limit) {
        const std::scoped_lock lock(mutex_);
        while (length_ < limit && !ended_) {
            if (length_ == blocks_.size() * block_size)
                blocks_.push_back(std::make_unique_for_overwrite<Block>());
            const std::size_t count = pipe.read_some(std::span(*blocks_.back()).subspan(length_ % block_size));
            length_ += count;
            ended_ = count == 0;
        }
        return std::min(length_, limit);
    }

    /// The held bytes from `offset` to the end of their block.
    std::span<const std::byte> from(std::uint64_t offset) {
        const std::scoped_lock lock(mutex_);
        if (offset >= length_)
            return {};
        const auto rest = std::span(*blocks_[offset / block_size]).subspan(offset % block_size);
        return rest.first(std::min<std::uint64_t>(rest.size(), length_ - offset));
    }

private:
    static constexpr std::size_t block_size = std::size_t{4} << 20;
    using Block = std::array<std::byte, block_size>;

    std::mutex mutex_;
    std::vector<std::unique_ptr<Block>> blocks_;
    std::uint64_t length_ = 0;
    bool ended_ = false;
};

} // namespace

struct InputFile::State {
    explicit State(const std::filesystem::path& path) : file(io::Descriptor::open(path, O_RDONLY)) {
        const struct stat status = file.status();
        if (S_ISDIR(status.st_mode))
            throw Error(fmt::format("cannot read {}: it is a folder", file.name()));
        // An inherited descriptor may be partly consumed; then its file starts where it stands, like a pipe.
        if (S_ISREG(status.st_mode) && ::lseek(file.number(), 0, SEEK_CUR) == 0)
            length = static_cast<std::uint64_t>(status.st_size);
    }

    io::Descriptor file;
    std::optional<std::uint64_t> length; ///< Unknown for a pipe.
    Spool spool;
};

InputFile::InputFile(const std::filesystem::path& path) : state_(std::make_unique<State>(path)) {}
InputFile::InputFile(InputFile&&) noexcept = default;
InputFile& InputFile::operator=(InputFile&&) noexcept = default;
InputFile::~InputFile() = default;

const std::string& InputFile::name() const {
    return state_->file.name();
}

std::uint64_t InputFile::length_up_to(std::uint64_t limit) const {
    return state_->length ? std::min(*state_->length, limit) : state_->spool.length_up_to(state_->file, limit);
}

void InputFile::require_room(std::uint64_t length) const {
    static const auto memory = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
    if (!state_->length && length > memory)
        throw Error(fmt::format("cannot read {}: its header claims at least {} MiB, and piped input must fit in this "
                                "host's {} MiB of memory. If the header is right, name a file instead.",
                                name(), length >> 20, memory >> 20));
}

std::size_t InputFile::read_some(std::uint64_t offset, std::span<std::byte> bytes) const {
    if (length_up_to(offset + 1) <= offset)
        return 0;
    if (state_->length)
        return state_->file.read_some_at(offset, bytes);
    const auto held = state_->spool.from(offset);
    const std::size_t count = std::min(held.size(), bytes.size());
    std::copy_n(held.begin(), count, bytes.begin());
    return count;
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
    const trace::Span span(trace::Kind::file, "read a file", bytes.size());
    while (!bytes.empty()) {
        const std::size_t count = read_some(offset, bytes);
        if (count == 0) {
            throw Error(fmt::format("{} is truncated: it has {} bytes where {} are needed", name(),
                                    length_up_to(offset), offset + bytes.size()));
        }
        offset += count;
        bytes = bytes.subspan(count);
    }
}

std::shared_ptr<const std::byte> InputFile::view(std::uint64_t length) const {
    if (state_->length && length <= *state_->length) {
        void* mapped = ::mmap(nullptr, length, PROT_READ, MAP_SHARED, state_->file.number(), 0);
        if (mapped != MAP_FAILED)
            return {static_cast<const std::byte*>(mapped), [=](const std::byte*) { ::munmap(mapped, length); }};
    }
    const auto copy = std::make_shared<std::vector<std::byte>>(length);
    read(0, *copy);
    return {copy, copy->data()};
}

} // namespace clfleet
