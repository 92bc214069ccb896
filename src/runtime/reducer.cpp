#include "runtime/reducer.hpp"

#include "runtime/reductions.hpp"
#include "runtime/scheduler.hpp"

#include <fmt/core.h>

namespace clfleet::runtime {
namespace {

Combiner combiner_for(const Task& task, std::size_t use) try {
    return {task.uses[use].array.type(), task.uses[use].reduction};
} catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name_of_use(task, use), error.what()));
}

} // namespace

Reducer::Reducer(FleetState& fleet, const Task& task, Work& inner)
    : WorkWrapper(inner), fleet_(fleet), task_(task), uses_(task.uses.begin(), task.uses.end()),
      started_(fleet.devices().size()) {
    task_.uses = uses_;
    for (std::size_t i = 0; i < uses_.size(); ++i) {
        if (uses_[i].access != Access::reduce)
            continue;
        const Combiner combine = combiner_for(task, i);
        Background identity(combine.identity());
        // An array that holds the identity is itself the only piece's copy.
        const Background* contents = uses_[i].array.state().untouched_background();
        if (fleet.members().size() == 1 && contents && *contents == identity && count_pieces(fleet, task) == 1)
            uses_[i].access = Access::inout;
        else
            targets_.push_back({i, combine, std::move(identity)});
    }
}

void Reducer::enqueue(const Piece& piece) {
    slabs_.assign(piece.slabs.begin(), piece.slabs.end());
    for (const Target& target : targets_) {
        ArrayState& array = uses_[target.use].array.state();
        const device::Buffer& copy = array.partial(piece.device_number);
        slabs_[target.use] = {copy.get(), {0, array.size()}, copy.host()};
        if (started_[piece.device_number])
            continue;
        // Merging on the hosts has waited for the copy's last use, so it can be set without a command.
        if (copy.host() && fleet_.members().size() > 1)
            target.identity.copy_to(0, {copy.host(), copy.size()});
        else
            target.identity.paint(piece.device, copy, 0, fleet_.host_threads());
    }
    started_[piece.device_number] = true;
    inner().enqueue({piece.device, piece.device_number, piece.indices, slabs_});
}

void Reducer::merge() {
    for (const Target& target : targets_) {
        const AnyArray& array = uses_[target.use].array;
        if (fleet_.members().size() > 1)
            merge_on_hosts(array, target);
        else if (started_[0])
            combine_into(array, target.combine, array.state().partial(0).get());
    }
}

// Every rank ends up knowing the result, so neither reading it nor passing it to a kernel needs another message.
void Reducer::merge_on_hosts(const AnyArray& array, const Target& target) {
    ArrayState& state = array.state();
    std::vector<std::byte> total(state.bytes(state.size()));
    std::vector<std::byte> addend(total.size());
    target.identity.copy_to(0, total);
    for (std::size_t number = 0; number < started_.size(); ++number) {
        if (!started_[number])
            continue;
        const device::Buffer& copy = state.partial(number);
        device::read(*fleet_.devices()[number], {copy.get(), copy.host(), 0, copy.size()}, fleet_.host_threads(),
                     addend.data());
        target.combine(total, addend);
    }
    combine_ranks(fleet_, target.combine, total);
    array.read_elements(0, array.size(), addend.data());
    target.combine(addend, total);
    state.reset(Background(addend));
}

} // namespace clfleet::runtime
