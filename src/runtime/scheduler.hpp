#pragma once

#include "plan/balancer.hpp"
#include "plan/replay.hpp"
#include "runtime/array_state.hpp"
#include "runtime/task.hpp"

#include <optional>
#include <unordered_set>
#include <vector>

namespace clfleet::runtime {

/// Turns tasks into plans and carries them out. Reduced and scattered arrays are merged a level above, in task.cpp.
class Scheduler {
public:
    /// Collective.
    explicit Scheduler(FleetState& fleet);

    /// See runtime::run and runtime::rehearse. `work` may start no other task.
    void run(const Task& task, Work& work, bool rehearsal = false);
    /// All ranks' pieces. Local.
    [[nodiscard]] std::vector<plan::Piece> pieces(const Task& task);

    [[nodiscard]] const plan::Shares& shares() const { return replayer_.shares(); }
    /// Null where the weights never change.
    [[nodiscard]] plan::Balancer* balancer() { return balancer_ ? &*balancer_ : nullptr; }
    /// Cuts later tasks by the present weights.
    void adopt_weights();
    [[nodiscard]] Statistics& statistics() { return statistics_; }

private:
    /// Keeps a device from falling more than two batches of pieces behind its host.
    struct Backlog {
        int pieces = 0;
        device::Event last_batch;
    };

    [[nodiscard]] plan::Shares deal_shares();
    void describe(const Task& task, bool rehearsal);
    [[nodiscard]] std::shared_ptr<const plan::Replay> plan_for(const Task& task);
    void mention_idle_devices(const Task& task, const plan::Replay& replay);
    void prepare_slabs(const Task& task, const plan::LocalPiece& piece, Work& work);
    void carry_out(const Task& task, const plan::Replay& replay, Work& work);
    /// Decides what of each piece runs before the transfers have ended, and returns whether anything does.
    bool choose_early_parts(const Task& task, const plan::Replay& replay, Index least_items);
    void enqueue_early_parts(const Task& task, const plan::Replay& replay, Work& work);
    void enqueue(const Task& task, const plan::LocalPiece& piece, std::initializer_list<Interval> parts, Work& work);

    FleetState& fleet_;
    std::optional<plan::Balancer> balancer_;
    plan::Replayer replayer_;
    std::vector<Backlog> backlogs_;
    Statistics statistics_;
    std::unordered_set<std::uint64_t> mentioned_;
    bool running_ = false;

    // The present task. Members, so that a launch allocates nothing.
    plan::Launch launch_;
    std::vector<ArrayState*> arrays_;
    std::vector<plan::SharedHoldings> holdings_;
    std::vector<Interval> early_parts_;
    std::vector<SlabView> slabs_;
};

/// For errors: "kernel 'blur', argument 'in'".
std::string name_of_use(const Task& task, std::size_t use);

} // namespace clfleet::runtime
