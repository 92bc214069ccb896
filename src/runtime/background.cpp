#include "runtime/background.hpp"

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
    const bool repeats_whole = std::has_single_bit(period_.size()) && period_.size() <= longest_fill_pattern &&
                               buffer.size() % period_.size() == 0 && offset % period_.size() == 0;
    // CPU drivers fill on one thread.
    const bool suits_driver = buffer.size() != 0 && !(buffer.host() && buffer.size() > (1 << 20));
    if (suits_driver && is_zero())
        return device.commands().zero(buffer.get(), buffer.size());
    if (suits_driver && repeats_whole)
        return device.commands().fill(buffer.get(), period_, buffer.size());
    device::upload(device, {buffer.get(), buffer.host(), 0, buffer.size()}, threads,
                   [&](std::size_t position, std::span<std::byte> chunk) { copy_to(offset + position, chunk); });
}

} // namespace clfleet::runtime
