// Large host memory. Its first touch, a small page at a time on one core, is ten times slower than a GPU's bus.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace clfleet::device {

/// Host memory that starts as zeros and costs nothing until it is touched, in huge pages where the system has them.
class Pages {
public:
    Pages() = default;
    /// Throws std::bad_alloc.
    explicit Pages(std::size_t size);

    [[nodiscard]] std::byte* data() const { return start_.get(); }
    [[nodiscard]] std::size_t size() const { return start_ ? start_.get_deleter().size : 0; }
    [[nodiscard]] std::span<std::byte> bytes() const { return {data(), size()}; }

private:
    struct Unmap {
        std::size_t size;
        void operator()(std::byte* start) const;
    };

    std::unique_ptr<std::byte, Unmap> start_{nullptr, Unmap{0}};
};

/// Has the system provide the pages of memory that holds nothing yet, on up to `threads` threads.
void touch_pages(std::span<std::byte> unused, unsigned threads);

} // namespace clfleet::device
