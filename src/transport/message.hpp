#pragma once

#include "transport/call_log.hpp"
#include "transport/channel.hpp"

#include <cstring>

namespace clfleet::transport {

/// Host memory that holds one chunk on its way, for as long as a copy of `owner` exists.
struct Stage {
    std::span<std::byte> bytes;
    std::shared_ptr<void> owner;
    /// By any context: a driver copies at full speed from memory that another of its contexts has pinned.
    bool is_pinned = false;
    /// Its number, if it is a slot of the shared window.
    int slot = -1;

    static Stage on_heap(std::size_t size) {
        const auto block = std::make_shared_for_overwrite<std::byte[]>(size);
        return {{block.get(), size}, block};
    }
    static Stage holding(std::span<const std::byte> contents) {
        Stage stage = on_heap(contents.size());
        if (!contents.empty())
            std::memcpy(stage.bytes.data(), contents.data(), contents.size());
        return stage;
    }
    static Stage holding(std::string_view text) { return holding(std::as_bytes(std::span(text))); }
    [[nodiscard]] std::string_view text() const { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
};

// A transfer up to the eager limit is one `chunk`. A larger one is an `offer`, the receiver's `accept` once it can take
// the bytes, and then chunks. Either end may give up; the sender's last message is its last chunk or `withdraw`.
enum class Kind : std::uint8_t {
    offer,
    accept,
    chunk,
    withdraw,
    refuse,
    /// A rank that has waited long sends its state, and asks for the peer's.
    inquiry,
    answer,
    abandon,
};

struct Header {
    Kind kind = Kind::chunk;
    /// Of a chunk: it is the whole transfer, sent unasked.
    bool eager = false;
    /// Of an eager chunk: the sender wants an `accept` when its receive has been posted.
    bool confirm = false;
    /// Of a chunk: the slot of the shared window that holds it, or -1. Of `withdraw` and `refuse`: an OpenCL status.
    std::int32_t detail = -1;
    Tag tag = 0;
    std::uint64_t sequence = 0;
    std::uint64_t total = 0;
    /// The bytes of this chunk, or of the text or state that goes with the message.
    std::uint64_t size = 0;
    CallStamp stamp;
};

struct Message {
    Rank peer = 0;
    Header header;
    Stage payload;
};

} // namespace clfleet::transport
