#pragma once

#include "device/pages.hpp"
#include "runtime/changes.hpp"

#include <vector>

namespace clfleet::runtime {

/// Wraps the work of a task whose pieces are each in one part, and finds what they change in scattered arrays.
class Scatterer final : public WorkWrapper {
public:
    /// Collective.
    Scatterer(FleetState& fleet, const Task& task, Work& inner);

    void enqueue(const Piece& piece) override;
    /// After the task: applies every piece's changes at the elements' homes, in the order of the pieces. Collective.
    void merge();

private:
    /// One piece's window on one array.
    struct Watch {
        std::size_t use;
        Index first_index;
        ChangeFinder finder;
    };

    [[nodiscard]] std::vector<device::Pages> changes_by_home(std::size_t use);

    FleetState& fleet_;
    const Task& task_;
    std::vector<Watch> watches_;
};

} // namespace clfleet::runtime
