#pragma once

#include "kernel/check/sample.hpp"

namespace clfleet::kernel {

/// A launch's pieces on this rank, with the true data that checks of them can draw on: what their windows hold, and of
/// a small array what any piece's do. It is valid until the fleet's next task.
class Evidence {
public:
    struct Piece {
        std::size_t device_number;
        Interval indices;
        std::vector<Truth> truths;
    };

    /// Collective. `launch` is the real launch's work, which is asked for the slabs it needs. Waits for the devices.
    Evidence(runtime::FleetState& fleet, const runtime::Task& task, runtime::Work& launch);
    /// Collective.
    void share_small_arrays();

    [[nodiscard]] std::span<const Piece> pieces() const { return pieces_; }

private:
    [[nodiscard]] bool is_shared(std::size_t use) const;
    [[nodiscard]] std::string pack() const;
    void unpack(std::string_view message);

    runtime::FleetState& fleet_;
    const runtime::Task& task_;
    std::vector<Piece> pieces_;
    /// For each use: a small array's bytes, with zeros where no piece touches it.
    std::vector<std::vector<std::byte>> images_;
    std::vector<device::Memory> uploads_;
};

} // namespace clfleet::kernel
