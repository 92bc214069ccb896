#pragma once

#include "runtime/array_state.hpp"

#include <vector>

namespace clfleet::runtime {

/// Wraps the work of a task whose pieces are each in one part, and finds what they change in scattered arrays.
class Scatterer final : public WorkWrapper {
public:
    /// Collective.
    Scatterer(FleetState& fleet, const Task& task, Work& inner);
    ~Scatterer();

    void enqueue(const Piece& piece) override;
    /// After the task: applies every piece's changes at the elements' homes, in the order of the pieces. Collective.
    void merge();

private:
    /// A piece's window before and after its kernel.
    struct Snapshot {
        std::size_t use;
        Index first_index;
        plan::Region window;
        std::vector<std::byte> before;
        std::vector<std::byte> after;
    };

    void read(const Piece& piece, const Snapshot& snapshot, std::vector<std::byte>& into) const;
    [[nodiscard]] std::vector<std::vector<std::byte>> changes_by_home(std::size_t use) const;

    FleetState& fleet_;
    const Task& task_;
    std::vector<Snapshot> snapshots_;
};

} // namespace clfleet::runtime
