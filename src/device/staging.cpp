#include "device/staging.hpp"

#include "device/copy.hpp"
#include "device/crew.hpp"
#include "trace/trace.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace clfleet::device {
namespace {

// The largest stays in a core's cache and is pinned in a millisecond; the smallest still hides a copy's latency.
constexpr std::size_t largest_chunk = 2 << 20;
constexpr std::size_t smallest_chunk = 256 << 10;
// A thread must copy several chunks to repay its pinning.
constexpr std::size_t least_chunks_for_a_thread = 4;
constexpr std::size_t most_threads = 16;
constexpr std::size_t longest_run = 8;

cl_command_queue queue_for(const Device& device, Direction direction) {
    return direction == Direction::up ? device.upload_queue() : device.download_queue();
}

void copy_chunk(const Device& device, cl_command_queue queue, Direction direction, cl_mem buffer, std::size_t offset,
                std::span<std::byte> chunk) {
    Event done;
    enqueue_copy(queue, buffer, {offset, chunk.size()}, chunk.data(), direction, done.out(), device.where());
    device.commands(queue).flush();
    device.wait(done);
}

std::size_t chunk_size(const BufferRange& range, std::size_t threads) {
    const std::size_t share = std::bit_floor(range.size / (threads * least_chunks_for_a_thread));
    const std::size_t units = std::clamp(share, smallest_chunk, largest_chunk) / range.unit;
    return std::min(std::max<std::size_t>(units, 1) * range.unit, range.size);
}

/// Without a `queue`, waits for the device's and uses those that it has for copies.
void stage(Device& device, Direction direction, const BufferRange& range, unsigned threads,
           const ChunkFunction& function, cl_command_queue queue = nullptr) {
    if (range.size == 0)
        return;
    if (!queue) {
        device.finish();
        queue = queue_for(device, direction);
    }
    const std::size_t usable = std::clamp<std::size_t>(threads, 1, most_threads);
    const std::size_t step = chunk_size(range, usable);
    // A thread downloads several chunks in a row: threads that fill neighbouring pieces of a file or of fresh memory
    // wait for each other's huge pages.
    const bool in_runs =
        direction == Direction::down && range.size >= usable * least_chunks_for_a_thread * longest_run * step;
    const std::size_t run = step * (in_runs ? longest_run : 1);
    std::atomic<std::size_t> next = 0;
    const auto after = [&](std::size_t position) {
        return (position + step) % run != 0 ? position + step : next.fetch_add(run);
    };
    const auto take_chunks = [&](std::size_t /*lane*/) {
        try {
            const PinnedPool::Block block = range.host ? PinnedPool::Block() : device.pinned().take(step);
            for (std::size_t position = next.fetch_add(run); position < range.size; position = after(position)) {
                const std::size_t offset = range.offset + position;
                const std::span chunk(range.host ? range.host + offset : block.bytes().data(),
                                      std::min(step, range.size - position));
                if (!range.host && direction == Direction::down)
                    copy_chunk(device, queue, direction, range.buffer, offset, chunk);
                function(position, chunk);
                if (!range.host && direction == Direction::up)
                    copy_chunk(device, queue, direction, range.buffer, offset, chunk);
            }
        } catch (...) {
            next = range.size;
            throw;
        }
    };
    const auto lanes = std::clamp<std::size_t>(range.size / step / least_chunks_for_a_thread, 1, usable);
    Errand(lanes, lanes - 1, take_chunks).finish();
}

void copy_on_host(const BufferRange& range, std::byte* to, std::span<const std::byte> from) {
    const trace::Span span(trace::Kind::host_copy, "host copy", from.size());
    copy_bytes(to, from, range.size);
}

ChunkFunction copy_out_to(const BufferRange& range, std::byte* start) {
    return [&range, start](std::size_t position, std::span<std::byte> chunk) {
        copy_on_host(range, start + position, chunk);
    };
}

/// Pinned memory needs no staging. Returns whether `host` is such.
bool copy_directly(Device& device, Direction direction, const BufferRange& range, std::byte* host) {
    if (range.host || range.size == 0 || !device.pinned().holds({host, range.size}))
        return false;
    device.finish();
    copy_chunk(device, queue_for(device, direction), direction, range.buffer, range.offset, {host, range.size});
    return true;
}

} // namespace

void upload(Device& device, const BufferRange& range, unsigned threads, const ChunkFunction& produce) {
    stage(device, Direction::up, range, threads, produce);
}

void download(Device& device, const BufferRange& range, unsigned threads, const ChunkFunction& consume) {
    stage(device, Direction::down, range, threads, consume);
}

void write(Device& device, const BufferRange& range, unsigned threads, const void* from) {
    const auto* start = static_cast<const std::byte*>(from);
    if (copy_directly(device, Direction::up, range, const_cast<std::byte*>(start)))
        return;
    upload(device, range, threads, [&](std::size_t position, std::span<std::byte> chunk) {
        copy_on_host(range, chunk.data(), {start + position, chunk.size()});
    });
}

void read(Device& device, const BufferRange& range, unsigned threads, void* to) {
    auto* start = static_cast<std::byte*>(to);
    if (!copy_directly(device, Direction::down, range, start))
        download(device, range, threads, copy_out_to(range, start));
}

void read_aside(Device& device, cl_command_queue queue, const BufferRange& range, unsigned threads, void* to) {
    stage(device, Direction::down, range, threads, copy_out_to(range, static_cast<std::byte*>(to)), queue);
}

} // namespace clfleet::device
