#pragma once

#include "runtime/task.hpp"
#include "stencil/pass.hpp"

#include <list>

namespace clfleet::stencil {

/// How the fleet takes its steps: in rounds, with one exchange of halos before each.
struct Schedule {
    /// One for each of this rank's devices.
    std::vector<Tiling> tilings;
    /// The same on all ranks. A device that fuses fewer steps makes several passes, and repeats its neighbours' work
    /// on the halo in between.
    Index round_steps = 1;
    /// Whether the interior runs while the halos arrive. The same on all ranks.
    bool overlap = true;
};

/// Carries the fields from round to round. Calls are collective unless marked local.
class Stepper {
public:
    /// Local. `problem` must outlive it.
    Stepper(Fleet fleet, const Problem& problem, const std::vector<AnyArray>& arrays);

    /// Starts a run; the user may have changed any field since the last. Local.
    void begin(Index first_step);
    /// Builds the kernels that the schedule lacks, and follows it from now on. Local.
    void follow(const Schedule& schedule);
    /// Whether this rank's devices can run the present schedule's kernels. Local.
    [[nodiscard]] bool can_launch() const;
    /// Enqueues one or a few rounds, of at most `most` steps in all, and returns how many steps that is.
    Index take_rounds(Index most);

    /// Local, like the next three.
    [[nodiscard]] Index next_step() const { return next_step_; }
    [[nodiscard]] const Schedule& schedule() const { return schedule_; }
    [[nodiscard]] const AnyArray& present(int field) const { return fields_[field].present; }
    /// An evolving field as it was before a round of one step.
    [[nodiscard]] const AnyArray& past(int field) const;

    /// A task over the grid's slices, which the fleet cuts as it cuts a round.
    [[nodiscard]] runtime::Task task(std::string_view name, std::span<const Use> uses) const;

private:
    struct FieldArrays {
        /// The user's. It trades contents with `next` after each round.
        AnyArray present;
        AnyArray next;
        /// Copies of the first and the last slices, for a grid that wraps.
        AnyArray head;
        AnyArray tail;
    };
    struct DeviceState {
        std::list<PassKernel> kernels;
        PassKernel* kernel = nullptr;
        /// Between the passes of a round: two for each field.
        std::vector<device::Buffer> between;
    };

    [[nodiscard]] bool is_written(int field, Index steps) const;
    [[nodiscard]] bool copies_ends() const { return divided_ && problem_.wraps(); }
    void copy_ends(Index depth);
    [[nodiscard]] std::vector<Use> declare(Index steps) const;
    [[nodiscard]] std::vector<FieldViews> locate(const runtime::Piece& piece, Index steps) const;
    [[nodiscard]] Interval widen(Interval slices, Index steps) const;
    View buffer_between(const runtime::Piece& piece, int field, Index pass, Interval slices);
    [[nodiscard]] int partner(int field, Index steps) const;
    void enqueue(const runtime::Piece& piece, const std::vector<FieldViews>& arrays, Index first_step, Index steps);
    void enqueue_batch(const runtime::Piece& piece, Index rounds, Index steps);

    Fleet fleet_;
    const Problem& problem_;
    std::uint64_t identity_;
    std::vector<FieldArrays> fields_;
    std::vector<DeviceState> devices_;
    Schedule schedule_;
    Index next_step_ = 0;
    bool divided_ = false;
    Index side_ends_depth_ = 0;
};

/// Enqueues a copy of the piece's slices between two slabs that are laid out like those of `array`.
void copy_slices(const runtime::Piece& piece, const runtime::SlabView& from, const runtime::SlabView& to,
                 const AnyArray& array);

/// A hash of all in the problem but the parameters' values.
std::uint64_t identify(const Problem& problem);

} // namespace clfleet::stencil
