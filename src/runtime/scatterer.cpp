#include "runtime/scatterer.hpp"

#include "runtime/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::runtime {
namespace {

using device::Pages;

/// Sends each rank its list, and returns every rank's list for this one.
std::vector<Pages> trade(transport::Channel& channel, std::vector<Pages> outgoing) {
    std::vector<Pages> incoming(outgoing.size());
    std::swap(incoming[channel.rank()], outgoing[channel.rank()]);
    std::vector<std::uint64_t> sizes_out(outgoing.size());
    std::vector<std::uint64_t> sizes_in(outgoing.size());
    std::vector<transport::Request> requests;
    for (Rank peer = 0; peer < channel.size(); ++peer) {
        sizes_out[peer] = outgoing[peer].size();
        requests.push_back(channel.receive(peer, host_tag, std::as_writable_bytes(std::span(&sizes_in[peer], 1))));
        requests.push_back(channel.send(peer, host_tag, std::as_bytes(std::span(&sizes_out[peer], 1))));
    }
    channel.wait(requests);

    requests.clear();
    for (Rank peer = 0; peer < channel.size(); ++peer)
        if (sizes_in[peer] != 0)
            incoming[peer] = Pages(sizes_in[peer]);
    for (Rank peer = 0; peer < channel.size(); ++peer) {
        if (sizes_in[peer] != 0)
            requests.push_back(channel.receive(peer, host_tag, incoming[peer].bytes()));
        if (sizes_out[peer] != 0)
            requests.push_back(channel.send(peer, host_tag, std::span<const std::byte>(outgoing[peer].bytes())));
    }
    channel.wait(requests);
    return incoming;
}

} // namespace

Scatterer::Scatterer(FleetState& fleet, const Task& task, Work& inner)
    : WorkWrapper(inner), fleet_(fleet), task_(task) {
    // The pieces will spoil the copies that they work on, so the homes must own the old values first.
    for (const Use& use : task.uses)
        if (use.access == Access::scatter)
            bring_home(use.array, Access::inout, task.name);
}

void Scatterer::enqueue(const Piece& piece) {
    for (std::size_t i = 0; i < task_.uses.size(); ++i) {
        const Use& use = task_.uses[i];
        if (use.access != Access::scatter)
            continue;
        const Interval window =
            plan::elements_touched(use.writes, use.array.shape(), task_.indices, piece.indices).bounds();
        if (!window.empty())
            watches_.push_back({i, piece.indices.first, {use.array.state(), piece, piece.slabs[i], window}});
    }
    inner().enqueue(piece);
}

std::vector<Pages> Scatterer::changes_by_home(std::size_t use) {
    std::vector<ChangeFinder> finders;
    for (Watch& watch : watches_)
        if (watch.use == use)
            finders.emplace_back(std::move(watch.finder)).count();
    std::vector<Pages> lists;
    for (Rank rank = 0; rank < fleet_.channel().size(); ++rank) {
        const Interval home = home_elements(task_.uses[use].array, rank);
        std::size_t size = 0;
        for (const ChangeFinder& finder : finders)
            size += finder.list_size(home);
        std::byte* end = lists.emplace_back(size).data();
        for (std::uint32_t piece = 0; piece < finders.size(); end += finders[piece++].list_size(home))
            finders[piece].write_list(home, piece, end);
    }
    return lists;
}

void Scatterer::merge() {
    std::ranges::stable_sort(watches_, {}, &Watch::first_index);
    for (std::size_t i = 0; i < task_.uses.size(); ++i) {
        if (task_.uses[i].access != Access::scatter)
            continue;
        const AnyArray& array = task_.uses[i].array;
        const std::vector<Pages> received = trade(fleet_.channel(), changes_by_home(i));
        std::vector<std::span<const std::byte>> lists(received.size());
        std::ranges::transform(received, lists.begin(), &Pages::bytes);
        // A struct's fields are unknown, so the last piece's word may be half of one, or hold two.
        const bool may_not_collide = array.type().kind == NumberKind::opaque;
        bool collides = false;
        for (const HomePart& part : bring_home(array, Access::inout, task_.name)) {
            apply_changes(array.state(), part, lists);
            collides |= may_not_collide && has_undone_changes(array.state(), part, lists);
        }
        if (may_not_collide && std::ranges::count(fleet_.allgather<char>(collides), 1) != 0)
            throw Error(fmt::format("{}: two devices wrote different values to the same bytes of a struct. Keep that "
                                    "field in an array of its own, or pass the array bare.",
                                    name_of_use(task_, i)));
    }
}

} // namespace clfleet::runtime
