#pragma once

#include "device/device.hpp"

#include <functional>
#include <span>

namespace clfleet::device {

/// Consecutive bytes of a buffer.
struct BufferRange {
    cl_mem buffer = nullptr;
    /// Buffer::host().
    std::byte* host = nullptr;
    std::size_t offset = 0;
    std::size_t size = 0;
    /// Chunks hold whole multiples of this.
    std::size_t unit = 1;
};

/// Gets a chunk and its distance in bytes from the range's start.
using ChunkFunction = std::function<void(std::size_t position, std::span<std::byte> chunk)>;

/// Waits for the device's queue, then has `produce` fill the range chunk by chunk, on up to `threads` threads at once.
/// Chunks are pinned memory, or the buffer itself where that is host memory. Blocks; rethrows what `produce` throws.
void upload(Device& device, const BufferRange& range, unsigned threads, const ChunkFunction& produce);

/// Likewise shows the range to `consume`.
void download(Device& device, const BufferRange& range, unsigned threads, const ChunkFunction& consume);

/// The same from and to ordinary memory.
void write(Device& device, const BufferRange& range, unsigned threads, const void* from);
void read(Device& device, const BufferRange& range, unsigned threads, void* to);

/// Like `read`, but on a queue of the caller's own, and with no wait for the device's. Any thread may call.
void read_aside(Device& device, cl_command_queue queue, const BufferRange& range, unsigned threads, void* to);

} // namespace clfleet::device
