#pragma once

#include "runtime/array_state.hpp"

#include <functional>
#include <span>
#include <vector>

namespace clfleet::runtime {

/// Carries out one launch's transfers.
class Exchange {
public:
    /// Marks the point in each device's queue that the transfers wait for; work enqueued later overlaps them.
    /// `overlapped` says whether there will be any.
    Exchange(FleetState& fleet, std::span<const plan::Transfer> transfers, std::span<ArrayState* const> arrays,
             bool overlapped);

    /// After an error, waits for the transfers that have started, since they point into the slabs.
    ~Exchange();

    /// Returns at once, with the number of bytes that this rank sends.
    std::uint64_t start();
    /// Waits for about as long as it takes to launch a piece's edges apart. Returns whether the transfers have ended.
    [[nodiscard]] bool ends_at_once() const;
    /// Blocks until all that this rank receives is in place, and all that it sends has left.
    void finish();

private:
    [[nodiscard]] transport::Endpoint endpoint(const plan::Transfer& transfer, plan::Place place) const;
    void copy_between_slabs(const plan::Transfer& transfer) const;

    FleetState& fleet_;
    std::span<const plan::Transfer> transfers_;
    std::span<ArrayState* const> arrays_;
    std::vector<device::Event> fences_;
    std::vector<transport::Request> requests_;
};

/// Where some of an array's elements lie in memory that starts with the element `first`.
std::vector<device::Strip> strips_of(const plan::Region& elements, Index first, ElementType type);

} // namespace clfleet::runtime
