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

    /// Blocks until all that this rank receives is in place, and all that it sends has left. Returns the bytes sent.
    /// If that takes more than a moment, first calls `meanwhile`, where given, to enqueue work that needs none of it.
    std::uint64_t complete(const std::function<void()>& meanwhile);

private:
    [[nodiscard]] device::Device* local_device(plan::Place place) const;
    [[nodiscard]] std::vector<device::Strip> strips(const plan::Transfer& transfer, plan::Place place) const;
    [[nodiscard]] transport::Endpoint endpoint(const plan::Transfer& transfer, plan::Place place) const;
    void copy_between_slabs(const plan::Transfer& transfer) const;

    FleetState& fleet_;
    std::span<const plan::Transfer> transfers_;
    std::span<ArrayState* const> arrays_;
    std::vector<device::Event> fences_;
};

} // namespace clfleet::runtime
