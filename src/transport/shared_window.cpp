#include "transport/shared_window.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace clfleet::transport {
namespace {

constexpr int small_slots = 16;
constexpr int large_slots = 6;
constexpr int slots = small_slots + large_slots;

// A rank's part is its flags, a cache line each, then its slots. Drivers pin whole pages, of up to 64 KiB.
constexpr std::size_t flag_spacing = 64;
constexpr std::size_t flags_size = 64 << 10;
constexpr std::size_t large_offset = flags_size + small_slots * SharedWindow::small_size;
constexpr std::size_t part_size = large_offset + large_slots * SharedWindow::large_size;

/// MPI touches its own shared files lazily, and dies of a bus error if the room has gone.
constexpr std::size_t reserve_per_rank = 8 << 20;

} // namespace

struct SharedWindow::Lease {
    Lease(std::shared_ptr<SharedWindow> owner, int number) : window(std::move(owner)), slot(number) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
        if (window)
            window->busy(slot).store(0, std::memory_order_release);
    }

    std::shared_ptr<SharedWindow> window;
    int slot;
};

std::shared_ptr<SharedWindow> SharedWindow::open(const std::string& name, int place, int ranks) {
    const int descriptor = shm_open(name.c_str(), place == 0 ? O_RDWR | O_CREAT | O_EXCL : O_RDWR, 0600);
    if (descriptor < 0)
        return nullptr;
    auto window = std::make_shared<SharedWindow>(descriptor, place, ranks);
    const std::size_t size = ranks * part_size;
    if (ftruncate(descriptor, static_cast<off_t>(size)) != 0)
        return nullptr;
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        return nullptr;
    window->start_ = static_cast<std::byte*>(start);
    return window->back({window->start_ + place * part_size, slots * flag_spacing}) ? window : nullptr;
}

void SharedWindow::remove(const std::string& name) {
    shm_unlink(name.c_str());
}

SharedWindow::SharedWindow(int descriptor, int place, int ranks)
    : descriptor_(descriptor), place_(place), ranks_(ranks) {}

SharedWindow::~SharedWindow() {
    if (start_)
        munmap(start_, ranks_ * part_size);
    close(descriptor_);
}

std::span<std::byte> SharedWindow::whole(int slot) const {
    std::byte* part = start_ + slot / slots * part_size;
    const int index = slot % slots;
    if (index < small_slots)
        return {part + flags_size + index * small_size, small_size};
    return {part + large_offset + (index - small_slots) * large_size, large_size};
}

std::atomic_ref<std::uint32_t> SharedWindow::busy(int slot) const {
    std::byte* flag = start_ + slot / slots * part_size + slot % slots * flag_spacing;
    return std::atomic_ref(*reinterpret_cast<std::uint32_t*>(flag));
}

bool SharedWindow::back(std::span<std::byte> pages) const {
    struct statvfs room {};
    if (fstatvfs(descriptor_, &room) != 0)
        return false;
    const bool unlimited = room.f_blocks == 0;
    return (unlimited || room.f_bavail * room.f_frsize >= pages.size() + ranks_ * reserve_per_rank) &&
           posix_fallocate(descriptor_, pages.data() - start_, static_cast<off_t>(pages.size())) == 0;
}

std::optional<Stage> SharedWindow::take(std::size_t size, bool large) {
    const int first = place_ * slots + (large ? small_slots : 0);
    int& backed = backed_[large ? 1 : 0];
    int slot = first;
    while (slot < first + backed && busy(slot).load(std::memory_order_acquire) != 0)
        ++slot;
    if (slot == first + backed) {
        if (full_ || backed == (large ? large_slots : small_slots))
            return {};
        if (!back(whole(slot))) {
            full_ = true;
            return {};
        }
        ++backed;
    }
    busy(slot).store(1, std::memory_order_relaxed);
    return adopt(slot, size);
}

void SharedWindow::hand_over(Stage& stage) {
    std::atomic_thread_fence(std::memory_order_release);
    static_cast<Lease*>(stage.owner.get())->window.reset();
    stage = {};
}

Stage SharedWindow::adopt(int slot, std::size_t size) {
    std::atomic_thread_fence(std::memory_order_acquire);
    return {whole(slot).first(size), std::make_shared<Lease>(shared_from_this(), slot), false, slot};
}

} // namespace clfleet::transport
