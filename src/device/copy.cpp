#include "device/copy.hpp"

#include "device/status.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>

namespace clfleet::device {

void enqueue_copy(cl_command_queue queue, cl_mem buffer, const Strip& strip, std::byte* packed, Direction direction,
                  cl_event* event, std::string_view where) {
    // A driver may take a rectangle to end with a whole pitch, and refuse one that then passes the buffer's end.
    if (strip.count > 1 && (strip.offset / strip.stride + strip.count) * strip.stride >
                               query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE)) {
        const std::size_t most = strip.count - 1;
        enqueue_copy(queue, buffer, {strip.offset, strip.length, strip.stride, most}, packed, direction, nullptr,
                     where);
        enqueue_copy(queue, buffer, {strip.offset + most * strip.stride, strip.length}, packed + most * strip.length,
                     direction, event, where);
        return;
    }
    const auto whole = [&](auto enqueue) {
        return enqueue(queue, buffer, CL_FALSE, strip.offset, strip.length, packed, 0, nullptr, event);
    };
    const auto rectangle = [&](auto enqueue) {
        const std::size_t origin[] = {strip.offset % strip.stride, strip.offset / strip.stride, 0};
        const std::size_t start[] = {0, 0, 0};
        const std::size_t region[] = {strip.length, strip.count, 1};
        return enqueue(queue, buffer, CL_FALSE, origin, start, region, strip.stride, 0, strip.length, 0, packed, 0,
                       nullptr, event);
    };
    if (direction == Direction::up)
        check(strip.count == 1 ? whole(clEnqueueWriteBuffer) : rectangle(clEnqueueWriteBufferRect),
              "a copy to the device", where);
    else
        check(strip.count == 1 ? whole(clEnqueueReadBuffer) : rectangle(clEnqueueReadBufferRect),
              "a copy from the device", where);
}

void copy_past_caches(std::byte* to, std::span<const std::byte> from) {
#ifdef __SSE2__
    constexpr std::size_t line = 64;
    if (from.size() >= 64 * line) {
        const std::size_t head = -reinterpret_cast<std::uintptr_t>(to) % line;
        to = std::copy_n(from.data(), head, to);
        for (from = from.subspan(head); from.size() >= line; from = from.subspan(line), to += line) {
            const auto* source = reinterpret_cast<const __m128i*>(from.data());
#pragma GCC unroll 4
            for (std::size_t i = 0; i < line / sizeof *source; ++i)
                _mm_stream_si128(reinterpret_cast<__m128i*>(to) + i, _mm_loadu_si128(source + i));
        }
        _mm_sfence();
    }
#endif
    // Not std::ranges::copy, which GCC 12 turns into a loop over single bytes.
    std::copy_n(from.data(), from.size(), to);
}

void copy_bytes(std::byte* to, std::span<const std::byte> from, std::size_t total) {
    constexpr std::size_t cacheable = 8 << 20;
    if (total > cacheable)
        copy_past_caches(to, from);
    else
        std::copy_n(from.data(), from.size(), to);
}

} // namespace clfleet::device
