#include "runtime/task.hpp"

#include "device/copy.hpp"
#include "device/crew.hpp"
#include "runtime/balancing.hpp"
#include "runtime/reducer.hpp"
#include "runtime/scatterer.hpp"
#include "runtime/scheduler.hpp"
#include "trace/trace.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::runtime {
namespace {

bool has(const Task& task, Access access) {
    return std::ranges::count(task.uses, access, &Use::access) != 0;
}

/// Merged writes cannot be told from the array's other writes, and a reduction's copy holds nothing to read.
void refuse_merged_aliases(const Task& task) {
    for (std::size_t i = 0; i < task.uses.size(); ++i) {
        const Use& merged = task.uses[i];
        if (merged.access != Access::reduce && merged.access != Access::scatter)
            continue;
        for (const Use& other : task.uses)
            if (&other != &merged && &other.array.state() == &merged.array.state() &&
                (merged.access == Access::reduce || other.access != Access::in))
                throw Error(fmt::format("{}: an array that is reduced or scattered over is passed a second time. Pass "
                                        "a copy there.",
                                        name_of_use(task, i)));
    }
}

Task in_one_part(Task task) {
    task.items_per_index = 0;
    return task;
}

void run_scattering(FleetState& fleet, const Task& task, Work& work) {
    if (!has(task, Access::scatter) || count_pieces(fleet, task) <= 1) {
        fleet.scheduler().run(task, work);
        return;
    }
    Scatterer scatterer(fleet, task, work);
    fleet.scheduler().run(in_one_part(task), scatterer);
    scatterer.merge();
}

void run_reducing(FleetState& fleet, const Task& task, Work& work) {
    if (!has(task, Access::reduce)) {
        run_scattering(fleet, task, work);
        return;
    }
    Reducer reducer(fleet, task, work);
    run_scattering(fleet, reducer.task(), reducer);
    reducer.merge();
}

} // namespace

void enqueue_copy(const device::Device& device, const SlabView& from, const SlabView& to, Interval elements,
                  ElementType type) {
    constexpr std::size_t piece = 2 << 20;
    const std::size_t source = (elements.first - from.elements.first) * type.size;
    const std::size_t target = (elements.first - to.elements.first) * type.size;
    const std::size_t size = elements.size() * type.size;
    if (!from.host || !to.host || size < 2 * piece)
        return device.commands().copy(from.buffer, source, to.buffer, target, size);
    // CPU drivers copy on one thread.
    device.finish();
    const trace::Span span(trace::Kind::host_copy, "host copy", size);
    device::Errand((size + piece - 1) / piece, device.info().compute_units - 1, [&](std::size_t number) {
        const std::size_t at = number * piece;
        device::copy_bytes(to.host + target + at, {from.host + source + at, std::min(piece, size - at)}, size);
    }).finish();
}

void run(FleetState& fleet, const Task& task, Work& work) {
    Scheduler& scheduler = fleet.scheduler();
    ++scheduler.statistics().launches;
    refuse_merged_aliases(task);
    plan::Balancer* balancer = scheduler.balancer();
    if (!balancer || !task.is_users_kernel || !balancer->should_time(task.identity)) {
        run_reducing(fleet, task, work);
        return;
    }
    Stopwatch stopwatch(fleet, work);
    run_reducing(fleet, in_one_part(task), stopwatch);
    if (stopwatch.report(*balancer, task.identity))
        scheduler.adopt_weights();
}

void rehearse(FleetState& fleet, const Task& task, Work& work) {
    fleet.scheduler().run(task, work, /*rehearsal=*/true);
}

std::size_t count_pieces(FleetState& fleet, const Task& task) {
    return fleet.scheduler().pieces(task).size();
}

} // namespace clfleet::runtime
