#include "device/pages.hpp"

#include "device/crew.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>

namespace clfleet::device {
namespace {

constexpr std::size_t small_page = 4 << 10;
constexpr std::size_t huge_page = 2 << 20;

void prefer_huge_pages([[maybe_unused]] std::byte* start, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
    madvise(start, size, MADV_HUGEPAGE);
#endif
}

} // namespace

Pages::Pages(std::size_t size) {
    if (size == 0)
        return;
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        throw std::bad_alloc();
    start_ = {static_cast<std::byte*>(start), Unmap{size}};
    prefer_huge_pages(data(), size);
}

void Pages::Unmap::operator()(std::byte* start) const {
    munmap(start, size);
}

void touch_pages(std::span<std::byte> unused, unsigned threads) {
    if (unused.size() < 2 * huge_page)
        return;
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(unused.data()) % huge_page;
    const std::size_t pages = (unused.size() - lead) / huge_page;
    std::byte* const start = unused.data() + lead;
    prefer_huge_pages(start, pages * huge_page);
    Errand(pages, threads - 1, [&](std::size_t page) {
        for (std::size_t offset = 0; offset < huge_page; offset += small_page)
            start[page * huge_page + offset] = {};
    }).finish();
}

} // namespace clfleet::device
