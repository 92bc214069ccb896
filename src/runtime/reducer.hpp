#pragma once

#include "runtime/array_state.hpp"
#include "runtime/combine.hpp"

#include <vector>

namespace clfleet::runtime {

/// Wraps a task's work, giving each device its own copy of every array that the task reduces.
class Reducer final : public WorkWrapper {
public:
    /// Collective. Throws Error for a type that has no such reduction.
    Reducer(FleetState& fleet, const Task& task, Work& inner);

    /// The task to run with this work.
    [[nodiscard]] const Task& task() const { return task_; }
    void enqueue(const Piece& piece) override;
    /// After the task: combines the old contents and the copies. Collective; waits unless the fleet is one device.
    void merge();

private:
    struct Target {
        std::size_t use;
        Combiner combine;
        Background identity;
    };

    void merge_on_hosts(const AnyArray& array, const Target& target);

    FleetState& fleet_;
    Task task_;
    std::vector<Use> uses_;
    std::vector<Target> targets_;
    std::vector<bool> started_;
    std::vector<SlabView> slabs_;
};

} // namespace clfleet::runtime
