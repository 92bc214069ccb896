#include "runtime/background.hpp"

#include "device/copy.hpp"
#include "device/staging.hpp"

#include <algorithm>
#include <bit>

namespace clfleet::runtime {

Background::Background(std::span<const std::byte> period) {
    if (std::ranges::any_of(period, [](std::byte each) { return each != std::byte{}; }))
        period_.assign(period.begin(), period.end());
}

void Background::copy_to(std::size_t offset, std::span<std::byte> bytes) const {
    if (is_zero()) {
        std::ranges::fill(bytes, std::byte{});
        return;
    }
    const std::size_t phase = offset % period_.size();
    const std::size_t head = std::min(period_.size() - phase, bytes.size());
    std::size_t done = std::min(period_.size(), bytes.size());
    std::copy_n(period_.data() + phase, head, bytes.data());
    std::copy_n(period_.data(), done - head, bytes.data() + head);
    for (; done < bytes.size(); done *= 2)
        std::copy_n(bytes.data(), std::min(done, bytes.size() - done), bytes.data() + done);
}

void Background::paint(device::Device& device, const device::Buffer& buffer, std::size_t offset,
                       unsigned threads) const {
    constexpr std::size_t longest_fill_pattern = 128;
    const cl_uint zero = 0;
    const std::span<const std::byte> pattern =
        is_zero() ? std::as_bytes(std::span(&zero, 1)).first(buffer.size() % sizeof zero == 0 ? sizeof zero : 1)
                  : std::span(period_);
    const bool repeats_whole = buffer.size() % pattern.size() == 0 && (is_zero() || offset % pattern.size() == 0);
    // CPU drivers fill on one thread.
    const bool large_on_host = buffer.host() && buffer.size() > (1 << 20);
    if (buffer.size() != 0 && repeats_whole && !large_on_host && std::has_single_bit(pattern.size()) &&
        pattern.size() <= longest_fill_pattern) {
        device.check(device::enqueue_fill(device.queue(), buffer.get(), pattern, buffer.size()), "clEnqueueFillBuffer");
        return;
    }
    device::upload(device, {buffer.get(), buffer.host(), 0, buffer.size()}, threads,
                   [&](std::size_t position, std::span<std::byte> chunk) { copy_to(offset + position, chunk); });
}

} // namespace clfleet::runtime
