#include "runtime/scatterer.hpp"

#include "runtime/home.hpp"

#include <algorithm>
#include <cstring>

namespace clfleet::runtime {
namespace {

/// A list of changes is a series of Intervals, each followed by its elements' new bytes.
using Changes = std::vector<std::byte>;

void add(Changes& changes, Interval elements, std::span<const std::byte> values) {
    const auto header = std::as_bytes(std::span(&elements, 1));
    changes.insert(changes.end(), header.begin(), header.end());
    changes.insert(changes.end(), values.begin(), values.end());
}

template <class Visit>
void for_each_change(const std::vector<Changes>& lists, const ArrayState& array, const Visit& visit) {
    for (const Changes& changes : lists) {
        for (std::size_t at = 0; at < changes.size();) {
            Interval elements;
            std::memcpy(&elements, &changes[at], sizeof elements);
            visit(elements, &changes[at + sizeof elements]);
            at += sizeof elements + array.bytes(elements.size());
        }
    }
}

/// Sends each rank its list, and returns every rank's list for this one.
std::vector<Changes> trade(transport::Channel& channel, const std::vector<Changes>& outgoing) {
    std::vector<std::uint64_t> sizes_out(outgoing.size());
    std::vector<std::uint64_t> sizes_in(outgoing.size());
    std::vector<transport::Request> requests;
    for (Rank peer = 0; peer < channel.size(); ++peer) {
        sizes_out[peer] = outgoing[peer].size();
        requests.push_back(channel.receive(peer, host_tag, std::as_writable_bytes(std::span(&sizes_in[peer], 1))));
        requests.push_back(channel.send(peer, host_tag, std::as_bytes(std::span(&sizes_out[peer], 1))));
    }
    channel.wait(requests);

    std::vector<Changes> incoming(outgoing.size());
    requests.clear();
    for (Rank peer = 0; peer < channel.size(); ++peer) {
        incoming[peer].resize(sizes_in[peer]);
        if (sizes_in[peer] != 0)
            requests.push_back(channel.receive(peer, host_tag, std::span(incoming[peer])));
        if (sizes_out[peer] != 0)
            requests.push_back(channel.send(peer, host_tag, std::span(outgoing[peer])));
    }
    channel.wait(requests);
    return incoming;
}

void apply(const std::vector<Changes>& lists, const ArrayState& array, const HomePart& part) {
    Interval changed;
    for_each_change(lists, array, [&](Interval elements, const std::byte*) {
        changed = hull(changed, intersect(elements, part.elements));
    });
    if (changed.empty())
        return;
    const device::BufferRange range = array.locate(part.slab, changed);
    std::vector<std::byte> values(range.size);
    device::read(*part.device, range, array.fleet().host_threads(), values.data());
    for_each_change(lists, array, [&](Interval elements, const std::byte* bytes) {
        if (const Interval here = intersect(elements, changed); !here.empty())
            std::memcpy(&values[array.bytes(here.first - changed.first)],
                        bytes + array.bytes(here.first - elements.first), array.bytes(here.size()));
    });
    device::write(*part.device, range, array.fleet().host_threads(), values.data());
}

/// The first element from `first` on whose bytes differ, or `last`.
Index next_difference(const std::byte* a, const std::byte* b, std::size_t element_size, Index first, Index last) {
    const auto same = [&](Index count) {
        return std::memcmp(a + first * element_size, b + first * element_size, count * element_size) == 0;
    };
    constexpr Index stride = 64;
    while (first + stride <= last && same(stride))
        first += stride;
    while (first < last && same(1))
        ++first;
    return first;
}

} // namespace

Scatterer::Scatterer(FleetState& fleet, const Task& task, Work& inner)
    : WorkWrapper(inner), fleet_(fleet), task_(task) {
    // The pieces will spoil the copies that they work on, so the homes must own the old values first.
    for (const Use& use : task.uses)
        if (use.access == Access::scatter)
            bring_home(use.array, Access::inout, task.name);
}

Scatterer::~Scatterer() {
    // After a failure, reads into the snapshots may still be under way.
    for (const auto& device : fleet_.devices())
        if (!snapshots_.empty())
            clFinish(device->queue());
}

void Scatterer::read(const Piece& piece, const Snapshot& snapshot, std::vector<std::byte>& into) const {
    const device::BufferRange range =
        task_.uses[snapshot.use].array.state().locate(piece.slabs[snapshot.use], snapshot.window.bounds());
    into.resize(range.size);
    piece.device.check(clEnqueueReadBuffer(piece.device.queue(), range.buffer, CL_FALSE, range.offset, range.size,
                                           into.data(), 0, nullptr, nullptr),
                       "clEnqueueReadBuffer");
}

void Scatterer::enqueue(const Piece& piece) {
    const std::size_t first = snapshots_.size();
    for (std::size_t i = 0; i < task_.uses.size(); ++i) {
        const Use& use = task_.uses[i];
        if (use.access != Access::scatter)
            continue;
        plan::Region window = plan::elements_touched(use.writes, use.array.shape(), task_.indices, piece.indices);
        if (window.empty())
            continue;
        Snapshot& snapshot = snapshots_.emplace_back(Snapshot{i, piece.indices.first, std::move(window)});
        read(piece, snapshot, snapshot.before);
    }
    inner().enqueue(piece);
    for (std::size_t i = first; i < snapshots_.size(); ++i)
        read(piece, snapshots_[i], snapshots_[i].after);
}

std::vector<Changes> Scatterer::changes_by_home(std::size_t use) const {
    const AnyArray& array = task_.uses[use].array;
    const std::size_t size = array.type().size;
    std::vector<Changes> lists(fleet_.channel().size());
    for (const Snapshot& snapshot : snapshots_) {
        if (snapshot.use != use)
            continue;
        const Index start = snapshot.window.bounds().first;
        const std::byte* before = snapshot.before.data();
        const std::byte* after = snapshot.after.data();
        for (Rank home = 0; home < std::ssize(lists); ++home) {
            (snapshot.window & home_elements(array, home)).for_each([&](Interval elements) {
                const Index last = elements.last - start;
                for (Index i = elements.first - start; (i = next_difference(before, after, size, i, last)) < last;) {
                    const Index first = i;
                    while (i < last && std::memcmp(before + i * size, after + i * size, size) != 0)
                        ++i;
                    add(lists[home], {start + first, start + i}, {after + first * size, after + i * size});
                }
            });
        }
    }
    return lists;
}

void Scatterer::merge() {
    for (const auto& device : fleet_.devices())
        device->finish();
    std::ranges::stable_sort(snapshots_, {}, &Snapshot::first_index);
    for (std::size_t i = 0; i < task_.uses.size(); ++i) {
        if (task_.uses[i].access != Access::scatter)
            continue;
        const AnyArray& array = task_.uses[i].array;
        const std::vector<Changes> lists = trade(fleet_.channel(), changes_by_home(i));
        for (const HomePart& part : bring_home(array, Access::inout, task_.name))
            apply(lists, array.state(), part);
    }
    snapshots_.clear();
}

} // namespace clfleet::runtime
