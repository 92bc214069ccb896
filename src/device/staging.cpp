#include "device/staging.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace clfleet::device {
namespace {

// Small enough to stay in a core's cache and to be pinned in a millisecond; large enough to hide a copy's latency.
constexpr std::size_t chunk_bytes = 2 << 20;
// A thread must copy several chunks to repay its start and its pinning.
constexpr std::size_t least_chunks_for_a_thread = 4;
constexpr std::size_t most_threads = 16;

enum class Direction { up, down };

void copy_chunk(const Device& device, Direction direction, cl_mem buffer, std::size_t offset,
                std::span<std::byte> chunk) {
    const bool up = direction == Direction::up;
    cl_command_queue queue = up ? device.upload_queue() : device.download_queue();
    Event done;
    device.check(
        up ? clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, chunk.size(), chunk.data(), 0, nullptr, done.out())
           : clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, chunk.size(), chunk.data(), 0, nullptr, done.out()),
        up ? "a copy to the device" : "a copy from the device");
    device.check(clFlush(queue), "clFlush");
    device.wait(done);
}

void stage(Device& device, Direction direction, const BufferRange& range, unsigned threads,
           const ChunkFunction& function) {
    if (range.size == 0)
        return;
    device.finish();
    const std::size_t step = std::min(std::max<std::size_t>(chunk_bytes / range.unit, 1) * range.unit, range.size);
    std::atomic<std::size_t> next = 0;
    const auto take_chunks = [&] {
        try {
            const PinnedPool::Block block = range.host ? PinnedPool::Block() : device.pinned().take(step);
            for (std::size_t position = 0; (position = next.fetch_add(step)) < range.size;) {
                const std::size_t offset = range.offset + position;
                const std::span chunk(range.host ? range.host + offset : block.bytes().data(),
                                      std::min(step, range.size - position));
                if (!range.host && direction == Direction::down)
                    copy_chunk(device, direction, range.buffer, offset, chunk);
                function(position, chunk);
                if (!range.host && direction == Direction::up)
                    copy_chunk(device, direction, range.buffer, offset, chunk);
            }
        } catch (...) {
            next = range.size;
            throw;
        }
    };
    const auto lanes = std::min<std::size_t>({range.size / step / least_chunks_for_a_thread, threads, most_threads});
    std::vector<std::future<void>> helpers;
    for (std::size_t lane = 1; lane < lanes; ++lane)
        helpers.push_back(std::async(std::launch::async, take_chunks));
    take_chunks();
    for (std::future<void>& helper : helpers)
        helper.get();
}

} // namespace

void upload(Device& device, const BufferRange& range, unsigned threads, const ChunkFunction& produce) {
    stage(device, Direction::up, range, threads, produce);
}

void download(Device& device, const BufferRange& range, unsigned threads, const ChunkFunction& consume) {
    stage(device, Direction::down, range, threads, consume);
}

void write(Device& device, const BufferRange& range, unsigned threads, const void* from) {
    upload(device, range, threads, [from](std::size_t position, std::span<std::byte> chunk) {
        std::copy_n(static_cast<const std::byte*>(from) + position, chunk.size(), chunk.data());
    });
}

void read(Device& device, const BufferRange& range, unsigned threads, void* to) {
    download(device, range, threads, [to](std::size_t position, std::span<std::byte> chunk) {
        std::ranges::copy(chunk, static_cast<std::byte*>(to) + position);
    });
}

} // namespace clfleet::device
