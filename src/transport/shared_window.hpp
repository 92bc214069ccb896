#pragma once

#include "transport/message.hpp"

#include <array>
#include <atomic>

namespace clfleet::transport {

/// Memory that the ranks of a host share, cut into slots. A rank fills one of its own and names it in a message; the
/// receiver frees it with a flag. A slot gets its pages at first use, and only while plenty remain for MPI itself.
class SharedWindow : public std::enable_shared_from_this<SharedWindow> {
public:
    /// Small slots serve eager transfers, which may lie unread for long; large ones the chunks of accepted transfers.
    static constexpr std::size_t small_size = 256 << 10;
    static constexpr std::size_t large_size = 4 << 20;

    /// Null if the system refuses. The rank at place 0 creates the window, before the others open it.
    static std::shared_ptr<SharedWindow> open(const std::string& name, int place, int ranks);
    /// The window lives on for those who have opened it.
    static void remove(const std::string& name);

    SharedWindow(int descriptor, int place, int ranks);
    SharedWindow(const SharedWindow&) = delete;
    SharedWindow& operator=(const SharedWindow&) = delete;
    ~SharedWindow();

    /// One of this rank's slots, if any is free. Dropping it frees it, unless it has been handed over.
    [[nodiscard]] std::optional<Stage> take(std::size_t size, bool large);
    /// Whether large slots exist, so that it is worth waiting for one.
    [[nodiscard]] bool has_large_slots() const { return backed_[1] > 0; }
    static void hand_over(Stage& stage);
    /// The slot that a message names. Dropping it frees it.
    [[nodiscard]] Stage adopt(int slot, std::size_t size);

    [[nodiscard]] std::span<std::byte> whole(int slot) const;

private:
    struct Lease;
    [[nodiscard]] std::atomic_ref<std::uint32_t> busy(int slot) const;
    [[nodiscard]] bool back(std::span<std::byte> pages) const;

    int descriptor_;
    int place_;
    int ranks_;
    std::byte* start_ = nullptr;
    /// How many of this rank's small and large slots have pages.
    std::array<int, 2> backed_{};
    bool full_ = false;
};

} // namespace clfleet::transport
