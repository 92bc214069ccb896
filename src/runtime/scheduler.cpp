#include "runtime/scheduler.hpp"

#include "device/wait.hpp"
#include "runtime/balancing.hpp"
#include "runtime/exchange.hpp"
#include "runtime/home.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::runtime {
namespace {

/// With fewer work-items, launching the edges apart costs more than the overlap saves.
constexpr Index least_items_to_overlap = 1 << 22;
constexpr Index least_items_to_fill_a_wait = 1 << 14;
constexpr Index few_items = 1 << 14;
constexpr int pieces_in_a_flush = 16;
constexpr int pieces_in_a_batch = 256;

struct Running {
    bool& flag;
    explicit Running(bool& raised) : flag(raised) { flag = true; }
    ~Running() { flag = false; }
};

[[noreturn]] void refuse(const Task& task, const plan::Refusal& refusal) {
    throw Error(fmt::format("{}: {}", name_of_use(task, refusal.use), refusal.what()));
}

bool runs_interior_early(const Task& task, const plan::LocalPiece& piece, Index least_items) {
    const bool worthwhile = task.items_per_index != 0 && piece.interior.size() >= least_items / task.items_per_index;
    return piece.interior == piece.indices || (worthwhile && !piece.interior.empty());
}

} // namespace

std::string name_of_use(const Task& task, std::size_t use) {
    if (use < task.use_names.size())
        return fmt::format("{}, argument '{}'", task.name, task.use_names[use]);
    const AnyArray& array = task.uses[use].array;
    return fmt::format("{}, {} array of shape {}", task.name, array.type().name(), array.shape().text());
}

Scheduler::Scheduler(FleetState& fleet)
    : fleet_(fleet), balancer_(make_balancer(fleet)),
      replayer_(deal_shares(), {fleet.first_member(), fleet.first_member() + std::ssize(fleet.devices())}),
      backlogs_(fleet.devices().size()) {}

plan::Shares Scheduler::deal_shares() {
    std::vector<double> weights = balancer_ ? balancer_->weights() : fleet_.settings().weights;
    weights.resize(fleet_.members().size(), 1);
    std::vector<std::uint64_t> largest_buffers;
    for (const Member& member : fleet_.members()) {
        if (balancer_ && weights[largest_buffers.size()] == 0)
            fleet_.notice(fmt::format("{} stays idle: it would slow the faster devices down. CLFLEET_WEIGHTS can give "
                                      "it work.",
                                      member.name));
        largest_buffers.push_back(member.largest_buffer);
    }
    return {weights, std::move(largest_buffers)};
}

void Scheduler::adopt_weights() {
    replayer_.set_shares(deal_shares());
}

void Scheduler::describe(const Task& task, bool rehearsal) {
    if (running_)
        throw Error(fmt::format("{} was called while another launch was being enqueued, as from a window's function. "
                                "Make the call before or after.",
                                task.name));
    launch_.indices = task.indices;
    launch_.rehearsal = rehearsal;
    launch_.uses.clear();
    arrays_.clear();
    holdings_.clear();
    for (const Use& use : task.uses) {
        ArrayState& array = use.array.state();
        if (&array.fleet() != &fleet_)
            throw Error(fmt::format("{}: the array belongs to another fleet.", name_of_use(task, launch_.uses.size())));
        const std::size_t number = std::ranges::find(arrays_, &array) - arrays_.begin();
        if (number == arrays_.size()) {
            arrays_.push_back(&array);
            holdings_.push_back(array.holdings());
        }
        launch_.uses.push_back({number, use.array.shape(), array.type().size, use.access, use.reads, use.writes});
    }
}

std::vector<plan::Piece> Scheduler::pieces(const Task& task) try {
    describe(task, /*rehearsal=*/false);
    return plan::cut(launch_, shares());
} catch (const plan::Refusal& refusal) {
    refuse(task, refusal);
}

std::shared_ptr<const plan::Replay> Scheduler::plan_for(const Task& task) try {
    return replayer_.plan(launch_, holdings_);
} catch (const plan::Refusal& refusal) {
    refuse(task, refusal);
}

void Scheduler::run(const Task& task, Work& work, bool rehearsal) {
    describe(task, rehearsal);
    const Running running(running_);
    const std::shared_ptr<const plan::Replay> replay = plan_for(task);
    std::uint64_t details = task.identity ^ replayer_.fingerprint();
    for (const ArrayState* array : arrays_)
        details = details * 31 + array->number();
    for (const Use& use : task.uses)
        details = details * 31 + static_cast<std::uint64_t>(use.reduction);
    fleet_.channel().note_call(task.name, details);
    if (replay->piece_count < fleet_.members().size() && task.is_users_kernel && !rehearsal)
        mention_idle_devices(task, *replay);

    try {
        carry_out(task, *replay, work);
    } catch (...) {
        // Where the launch failed on some ranks only, a program that carries on must not seem to be in step.
        fleet_.channel().note_call("a launch that failed");
        throw;
    }
    for (const plan::ArrayUse& use : launch_.uses)
        arrays_[use.array]->record(replay->after[use.array],
                                   use.access != Access::in && use.access != Access::reduce && !rehearsal);
}

void Scheduler::mention_idle_devices(const Task& task, const plan::Replay& replay) {
    if (replay.piece_count == 0 || !mentioned_.insert(task.identity).second)
        return;
    const auto bare = std::ranges::find(task.uses, Access::bare, &Use::access);
    const Index groups = divide_up(task.indices.range.size(), task.indices.granule);
    if (bare != task.uses.end())
        fleet_.notice(
            fmt::format("{} has no window, so the launch runs on one device. Declare it with in, out or inout.",
                        name_of_use(task, bare - task.uses.begin())));
    else if (groups < std::ssize(fleet_.members()))
        fleet_.notice(fmt::format("{} has too few work-groups for all {} devices; some are idle.", task.name,
                                  fleet_.members().size()));
}

void Scheduler::prepare_slabs(const Task& task, const plan::LocalPiece& piece, Work& work) {
    for (std::size_t i = 0; i < launch_.uses.size(); ++i) {
        const plan::ArrayUse& use = launch_.uses[i];
        ArrayState& array = *arrays_[use.array];
        const Interval whole{0, array.size()};
        if (use.access == Access::reduce || array.is_ready(piece.place, whole))
            continue;
        Interval span = piece.spans[use.array];
        if (span != whole && work.needs_whole_array(piece.place.device - fleet_.first_member(), i))
            span = whole;
        // A device's share is allocated in one go, and an only device is never short of rows, whatever was declared.
        if (!task.has_lean_slabs && piece.place.slab == 0 &&
            array.bytes(array.size()) <= fleet_.members()[piece.place.device].largest_buffer) {
            const Rows rows = shares().home(use.shape.rows(), piece.place.device, piece.place.device + 1);
            const Interval home = elements_of(task.uses[i].array, rows);
            if (span.empty() || !intersect(span, home).empty())
                span = hull(span, home);
        }
        if (!array.is_ready(piece.place, span))
            array.prepare(piece.place, span, use.shape.row_size(), name_of_use(task, i));
    }
}

void Scheduler::carry_out(const Task& task, const plan::Replay& replay, Work& work) {
    for (const plan::LocalPiece& piece : replay.pieces)
        prepare_slabs(task, piece, work);
    if (replay.transfers.empty()) {
        for (const plan::LocalPiece& piece : replay.pieces)
            enqueue(task, piece, {piece.indices}, work);
        return;
    }

    const bool overlapped = choose_early_parts(task, replay, least_items_to_overlap);
    Exchange exchange(fleet_, replay.transfers, arrays_, overlapped);
    enqueue_early_parts(task, replay, work);

    // A CPU's copies are too quick to be worth hiding, but a neighbour that is late is not.
    const bool may_fill = !overlapped && std::ranges::all_of(fleet_.devices(), &device::Device::works_in_host_memory);
    statistics_.bytes_moved += exchange.start();
    if (may_fill && !exchange.ends_at_once() && choose_early_parts(task, replay, least_items_to_fill_a_wait))
        enqueue_early_parts(task, replay, work);
    exchange.finish();

    for (std::size_t i = 0; i < replay.pieces.size(); ++i) {
        const Interval all = replay.pieces[i].indices;
        enqueue(task, replay.pieces[i], {{all.first, early_parts_[i].first}, {early_parts_[i].last, all.last}}, work);
    }
}

bool Scheduler::choose_early_parts(const Task& task, const plan::Replay& replay, Index least_items) {
    early_parts_.clear();
    for (const plan::LocalPiece& piece : replay.pieces) {
        const bool is_early = !launch_.rehearsal && runs_interior_early(task, piece, least_items);
        early_parts_.push_back(is_early ? piece.interior : Interval{piece.indices.first, piece.indices.first});
    }
    return !std::ranges::all_of(early_parts_, &Interval::empty);
}

void Scheduler::enqueue_early_parts(const Task& task, const plan::Replay& replay, Work& work) {
    for (std::size_t i = 0; i < replay.pieces.size(); ++i)
        enqueue(task, replay.pieces[i], {early_parts_[i]}, work);
}

void Scheduler::enqueue(const Task& task, const plan::LocalPiece& piece, std::initializer_list<Interval> parts,
                        Work& work) {
    if (std::ranges::all_of(parts, &Interval::empty))
        return;
    const std::size_t device_number = piece.place.device - fleet_.first_member();
    device::Device& device = *fleet_.devices()[device_number];
    slabs_.clear();
    for (const plan::ArrayUse& use : launch_.uses)
        slabs_.push_back(use.access == Access::reduce ? SlabView{} : arrays_[use.array]->slab(piece.place));
    for (const Interval part : parts)
        if (!part.empty())
            work.enqueue({device, device_number, part, slabs_});

    // Small kernels are launched in long runs, and flushed in batches. Every wait flushes too, but one device at a
    // time, so this is for a fleet of one.
    Backlog& backlog = backlogs_[device_number];
    const bool is_small = task.is_users_kernel && piece.indices.size() * task.items_per_index <= few_items;
    if (!is_small || fleet_.members().size() > 1 || backlog.pieces % pieces_in_a_flush == 0)
        device.commands().flush();
    if (++backlog.pieces < pieces_in_a_batch)
        return;
    if (backlog.last_batch)
        device.wait(backlog.last_batch);
    backlog = {0, device::mark(device.queue(), device.where())};
}

} // namespace clfleet::runtime
