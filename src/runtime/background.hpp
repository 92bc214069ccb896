#pragma once

#include "device/device.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace clfleet::runtime {

/// The value of the elements that no launch has written: zeros, one element repeated, or a whole array that every rank
/// knows, such as the result of a reduction. Any device can produce them without a message.
class Background {
public:
    Background() = default;
    /// The array's bytes are `period` over and over.
    explicit Background(std::span<const std::byte> period);

    [[nodiscard]] bool is_zero() const { return period_.empty(); }
    bool operator==(const Background&) const = default;

    /// Writes the array's bytes from `offset` on.
    void copy_to(std::size_t offset, std::span<std::byte> bytes) const;
    /// Fills the whole buffer with the array's bytes from `offset` on, in the order of the device's queue.
    void paint(device::Device& device, const device::Buffer& buffer, std::size_t offset, unsigned threads) const;

private:
    std::vector<std::byte> period_;
};

} // namespace clfleet::runtime
