#include "runtime/scatterer.hpp"

#include "device/copy.hpp"
#include "runtime/home.hpp"
#include "runtime/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace clfleet::runtime {
namespace {

/// A list of changes is a series of Intervals of the array's bytes, each followed by the new ones.
using Changes = std::vector<std::byte>;

/// What is compared and merged as one: different pieces may write different lanes or fields of an element.
std::size_t unit_of(ElementType type) {
    return type.kind == NumberKind::opaque ? std::gcd(type.size, sizeof(cl_int)) : type.lane_size();
}

Interval scaled(Interval interval, std::size_t factor) {
    return {interval.first * static_cast<Index>(factor), interval.last * static_cast<Index>(factor)};
}

void add(Changes& changes, Interval bytes, const std::byte* values) {
    const auto header = std::as_bytes(std::span(&bytes, 1));
    changes.insert(changes.end(), header.begin(), header.end());
    changes.insert(changes.end(), values, values + bytes.size());
}

/// Visits the parts of the changes that lie in `within`.
template <class Visit>
void for_each_change(const std::vector<Changes>& lists, Interval within, const Visit& visit) {
    for (const Changes& changes : lists) {
        for (std::size_t at = 0; at < changes.size();) {
            Interval bytes;
            std::memcpy(&bytes, &changes[at], sizeof bytes);
            at += sizeof bytes;
            if (const Interval part = intersect(bytes, within); !part.empty())
                visit(part, &changes[at + part.first - bytes.first]);
            at += bytes.size();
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

/// Returns false if a later change undid an earlier one.
bool apply(const std::vector<Changes>& lists, const ArrayState& array, const HomePart& part) {
    Interval changed;
    for_each_change(lists, scaled(part.elements, array.type().size),
                    [&](Interval bytes, const std::byte*) { changed = hull(changed, bytes); });
    if (changed.empty())
        return true;
    const device::BufferRange range{part.slab.buffer, part.slab.host,
                                    changed.first - array.bytes(part.slab.elements.first),
                                    static_cast<std::size_t>(changed.size())};
    std::vector<std::byte> values(range.size);
    device::read(*part.device, range, array.fleet().host_threads(), values.data());
    for_each_change(lists, changed, [&](Interval bytes, const std::byte* fresh) {
        std::memcpy(&values[bytes.first - changed.first], fresh, bytes.size());
    });
    device::write(*part.device, range, array.fleet().host_threads(), values.data());
    bool all_kept = true;
    for_each_change(lists, changed, [&](Interval bytes, const std::byte* fresh) {
        all_kept = all_kept && std::memcmp(&values[bytes.first - changed.first], fresh, bytes.size()) == 0;
    });
    return all_kept;
}

/// The first unit from `first` on whose bytes differ, or `last`.
Index next_difference(const std::byte* a, const std::byte* b, std::size_t unit, Index first, Index last) {
    const auto same = [&](Index count) { return std::memcmp(a + first * unit, b + first * unit, count * unit) == 0; };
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
            device->commands().drain();
}

void Scatterer::read(const Piece& piece, const Snapshot& snapshot, std::vector<std::byte>& into) const {
    const device::BufferRange range =
        task_.uses[snapshot.use].array.state().locate(piece.slabs[snapshot.use], snapshot.window.bounds());
    into.resize(range.size);
    device::enqueue_copy(piece.device.queue(), range.buffer, {range.offset, range.size}, into.data(),
                         device::Direction::down, nullptr, piece.device.where());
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
    const std::size_t size = unit_of(array.type());
    const std::size_t units_each = array.type().size / size;
    std::vector<Changes> lists(fleet_.channel().size());
    for (const Snapshot& snapshot : snapshots_) {
        if (snapshot.use != use)
            continue;
        const Index start = scaled(snapshot.window.bounds(), units_each).first;
        const std::byte* before = snapshot.before.data();
        const std::byte* after = snapshot.after.data();
        for (Rank home = 0; home < std::ssize(lists); ++home) {
            (snapshot.window & home_elements(array, home)).for_each([&](Interval elements) {
                const Interval units = scaled(elements, units_each);
                const Index last = units.last - start;
                for (Index i = units.first - start; (i = next_difference(before, after, size, i, last)) < last;) {
                    const Index first = i;
                    while (i < last && std::memcmp(before + i * size, after + i * size, size) != 0)
                        ++i;
                    add(lists[home], scaled({start + first, start + i}, size), after + first * size);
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
        bool all_kept = true;
        for (const HomePart& part : bring_home(array, Access::inout, task_.name))
            all_kept &= apply(lists, array.state(), part);
        // A struct's fields are unknown, so the last piece's word may be half of one, or hold two.
        if (array.type().kind == NumberKind::opaque && std::ranges::count(fleet_.allgather<char>(all_kept), 0) != 0)
            throw Error(fmt::format("{}: two devices wrote different values to the same bytes of a struct. Keep that "
                                    "field in an array of its own, or pass the array bare.",
                                    name_of_use(task_, i)));
    }
    snapshots_.clear();
}

} // namespace clfleet::runtime
