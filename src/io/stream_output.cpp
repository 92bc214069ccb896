#include "io/stream_output.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

namespace clfleet::io {

void StreamOutput::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    if (bytes.empty())
        return;
    // Held while sending too, so that fast writers cannot fill memory ahead of a slow reader.
    std::unique_lock lock(mutex_);
    if (offset == position_) {
        send(bytes);
    } else {
        lock.unlock();
        std::vector copy(bytes.begin(), bytes.end());
        lock.lock();
        early_.emplace(offset, std::move(copy));
    }
    while (const auto next = early_.extract(position_))
        send(next.mapped());
}

void StreamOutput::send(std::span<const std::byte> bytes) {
    stream_.write(bytes);
    position_ += bytes.size();
}

void StreamOutput::finish() {
    if (!early_.empty())
        throw Error(fmt::format("cannot finish {}: byte {} was never written", stream_.name(), position_));
    stream_.close();
}

} // namespace clfleet::io
