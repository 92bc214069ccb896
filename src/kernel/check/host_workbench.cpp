#include "kernel/check/workbench.hpp"

#include "device/crew.hpp"
#include "device/sizes.hpp"
#include "runtime/background.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

namespace clfleet::kernel {
namespace {

/// Addresses for a whole array, however large. Only the pages that are touched take memory, and the system tells which
/// those are; so an access far from its window is neither a crash nor missed.
class LazyPages {
public:
    LazyPages(device::Device& device, std::size_t bytes)
        : bytes_(bytes), start_(static_cast<std::byte*>(mmap(nullptr, bytes + 2 * guard, PROT_READ | PROT_WRITE,
                                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
        if (start_ == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
            throw Error(fmt::format("{} cannot map {} of addresses", device.where(), device::size_text(bytes)));
#ifdef MADV_NOHUGEPAGE
        madvise(start_, bytes + 2 * guard, MADV_NOHUGEPAGE);
#endif
        try {
            buffer_ = device.wrap(data(), page);
        } catch (...) {
            munmap(start_, bytes + 2 * guard);
            throw;
        }
    }
    LazyPages(const LazyPages&) = delete;
    LazyPages& operator=(const LazyPages&) = delete;
    ~LazyPages() {
        munmap(start_, bytes_ + 2 * guard);
    }

    [[nodiscard]] std::byte* data() const {
        return start_ + guard;
    }
    [[nodiscard]] cl_mem buffer() const {
        return buffer_.get();
    }

    /// Some sandboxes report every page as touched.
    [[nodiscard]] bool tells_touches() const {
        unsigned char state = 1;
        return mincore(start_, page, &state) == 0 && (state & 1) == 0;
    }

    /// The elements on pages that have been read or written.
    [[nodiscard]] plan::Region touched(Index element_size) const {
        std::vector<unsigned char> states((bytes_ + page - 1) / page);
        mincore(data(), bytes_, states.data());
        plan::Region elements;
        const auto is_touched = [](unsigned char state) { return (state & 1) != 0; };
        for (auto at = states.begin(); (at = std::find_if(at, states.end(), is_touched)) != states.end(); ++at)
            elements.append(
                elements_on_pages({(at - states.begin()) * page, (at - states.begin()) * page + 1}, element_size));
        return elements;
    }

    /// The elements on the pages that hold these bytes.
    [[nodiscard]] Interval elements_on_pages(Interval bytes, Index element_size) const {
        const Index last = std::min<Index>(round_up(bytes.last, page), bytes_);
        return {round_down(bytes.first, page) / element_size, divide_up(last, element_size)};
    }

private:
    /// For accesses beyond the array's ends.
    static constexpr std::size_t guard = 64 << 20;
    static inline const Index page = sysconf(_SC_PAGESIZE);

    std::size_t bytes_;
    std::byte* start_;
    device::Memory buffer_;
};

std::span<std::byte> bytes_of(const runtime::SlabView& view, Interval elements, std::size_t element_size) {
    return {view.host + (elements.first - view.elements.first) * element_size, elements.size() * element_size};
}

template <class Real>
void drop_signs_of_zeros(std::span<std::byte> bytes) {
    for (Real& number : std::span(reinterpret_cast<Real*>(bytes.data()), bytes.size() / sizeof(Real)))
        number = number == 0 ? 0 : number;
}

class HostWorkbench final : public Workbench {
public:
    using Workbench::Workbench;

    Scratch make_scratch(const ScratchRequest& request, std::size_t /*slot*/) override {
        const auto size = static_cast<Index>(request.type.size);
        const auto pages = std::make_shared<LazyPages>(device_, request.array_size * size);
        Scratch scratch{{pages->buffer(), {0, request.array_size}, pages->data()}, request.type, {}, pages};
        if (is_small(scratch) || !pages->tells_touches()) {
            ScratchRequest cheap = request;
            cheap.thorough = cheap.from_start = false;
            scratch.watched = span_for(cheap);
        }
        plan::Region window_pages;
        request.window.for_each([&](Interval part) {
            window_pages.append(pages->elements_on_pages({part.first * size, part.last * size}, size));
        });
        scratch.watched = scratch.watched | window_pages;
        return scratch;
    }

    bool watch_touched(Scratch& scratch) override {
        const auto& pages = *static_cast<const LazyPages*>(scratch.storage.get());
        if (is_small(scratch) || !pages.tells_touches())
            return false;
        wait();
        const Index before = scratch.watched.size();
        scratch.watched = scratch.watched | pages.touched(static_cast<Index>(scratch.type.size));
        return scratch.watched.size() != before;
    }

    [[nodiscard]] bool is_overrun(const Scratch& scratch) const override {
        static constexpr std::array<std::byte, 1024> untouched{};
        return std::memcmp(scratch.view.host + scratch.view.elements.size() * scratch.type.size, untouched.data(),
                           untouched.size()) != 0;
    }

    void fill(const Scratch& scratch, const plan::Region& region, Pattern pattern) override {
        wait();
        const runtime::Background repeated(std::as_bytes(std::span(&pattern, 1)));
        region.for_each([&](Interval part) {
            in_pieces(bytes_of(scratch.view, part, scratch.type.size),
                      [&](std::size_t at, std::span<std::byte> piece) { repeated.copy_to(at, piece); });
        });
    }

    void copy(const Scratch& scratch, const plan::Region& region, const runtime::SlabView& from) override {
        wait();
        region.for_each([&](Interval part) {
            const std::byte* const source = bytes_of(from, part, scratch.type.size).data();
            in_pieces(bytes_of(scratch.view, part, scratch.type.size), [&](std::size_t at, std::span<std::byte> piece) {
                std::memcpy(piece.data(), source + at, piece.size());
            });
        });
    }

    std::size_t digest(const Scratch& scratch, const plan::Region& region, bool as_numbers) override {
        wait();
        std::uint64_t hash = 0;
        region.for_each([&](Interval part) {
            std::atomic<std::uint64_t> sum = 0;
            in_pieces(bytes_of(scratch.view, part, scratch.type.size), [&](std::size_t at, std::span<std::byte> piece) {
                if (as_numbers && scratch.type.lane_size() == sizeof(float))
                    drop_signs_of_zeros<float>(piece);
                else if (as_numbers && scratch.type.lane_size() == sizeof(double))
                    drop_signs_of_zeros<double>(piece);
                sum += XXH3_64bits_withSeed(piece.data(), piece.size(), hash + at);
            });
            hash = sum;
        });
        digests_.push_back(static_cast<std::uint32_t>(hash));
        return digests_.size() - 1;
    }

    std::vector<std::uint32_t> take_digests() override {
        wait();
        return std::exchange(digests_, {});
    }

private:
    static bool is_small(const Scratch& scratch) {
        return scratch.view.elements.size() * scratch.type.size <= small_array_bytes;
    }
    /// Shows the bytes to `work` in pieces, each with its offset, on the device's cores.
    template <class Work>
    void in_pieces(std::span<std::byte> bytes, const Work& work) const {
        constexpr std::size_t piece = 1 << 20;
        if (bytes.size() <= piece)
            return work(0, bytes);
        device::Errand((bytes.size() + piece - 1) / piece, device_.info().compute_units - 1, [&](std::size_t number) {
            work(number * piece, bytes.subspan(number * piece, std::min(piece, bytes.size() - number * piece)));
        }).finish();
    }
    void wait() const { commands().finish(); }

    std::vector<std::uint32_t> digests_;
};

} // namespace

std::unique_ptr<Workbench> make_host_workbench(device::Device& device) {
    return std::make_unique<HostWorkbench>(device);
}

} // namespace clfleet::kernel
