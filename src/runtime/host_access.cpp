// The members of AnyArray that move elements between host memory and the devices.
#include <clfleet/array.hpp>

#include "device/pages.hpp"
#include "runtime/home.hpp"

#include <fmt/core.h>

namespace clfleet {
namespace {

using runtime::bring_home;
using runtime::fleet_of;
using runtime::FleetState;
using runtime::HomePart;

Interval checked_range(const AnyArray& array, Index first, Index count, Rank rank) {
    if (first < 0 || count < 0 || count > array.size() - first)
        throw Error(fmt::format("{} elements from index {} do not lie in an array of {}.", count, first, array.size()));
    if (rank != everyone)
        fleet_of(array).channel().require_rank(rank);
    fleet_of(array).channel().note_call("an access to elements",
                                        ((array.state().number() * 31 + first) * 31 + count) * 31 + rank);
    return {first, first + count};
}

/// Host memory that holds a range of an array's elements.
struct HostCopy {
    const AnyArray& array;
    Interval elements;
    std::byte* start;

    [[nodiscard]] std::span<std::byte> of(Interval part) const {
        return {start + array.state().bytes(part.first - elements.first), array.state().bytes(part.size())};
    }
    /// Each rank has the elements that are at home on it, and gets the others.
    void share_with_all() const {
        transport::Channel& channel = fleet_of(array).channel();
        std::vector<std::size_t> offsets{0};
        for (Rank rank = 0; rank < channel.size(); ++rank) {
            const Interval share = intersect(runtime::home_elements(array, rank), elements);
            offsets.push_back(offsets.back() + (share.empty() ? 0 : array.state().bytes(share.size())));
        }
        channel.allgather(start, offsets);
    }

    void write_to(std::span<const HomePart> parts) const {
        for (const HomePart& part : parts)
            device::write(*part.device, array.state().locate(part.slab, part.elements), fleet_of(array).host_threads(),
                          of(part.elements).data());
    }
    void read_from(std::span<const HomePart> parts) const {
        for (const HomePart& part : parts)
            device::read(*part.device, array.state().locate(part.slab, part.elements), fleet_of(array).host_threads(),
                         of(part.elements).data());
    }
};

enum class Direction { to_devices, to_root };

/// Moves the elements between the root's host memory and the other ranks' devices.
void trade_with_root(const HostCopy& host, std::span<const HomePart> parts, Rank root, Direction direction) {
    FleetState& fleet = fleet_of(host.array);
    transport::Channel& channel = fleet.channel();
    std::vector<transport::Request> requests;
    const auto start = [&](Rank peer, transport::Endpoint end) {
        const bool sends = (direction == Direction::to_devices) == (fleet.rank() == root);
        requests.push_back(sends ? channel.send(peer, runtime::host_tag, std::move(end))
                                 : channel.receive(peer, runtime::host_tag, std::move(end)));
    };
    if (fleet.rank() == root) {
        for (const auto& [peer, elements] : runtime::all_home_parts(host.array, host.elements))
            if (const std::span bytes = host.of(elements); peer != root)
                start(peer, {.host = bytes.data(), .strips = {{0, bytes.size()}}});
    } else {
        for (const HomePart& part : parts) {
            part.device->finish();
            const device::BufferRange range = host.array.state().locate(part.slab, part.elements);
            start(root, {range.host, range.buffer, part.device->queue(), {{range.offset, range.size}}});
        }
    }
    channel.wait(requests);
}

void stage_local(const AnyArray& array, Access access, const AnyArray::Producer& function) {
    const bool writes = access == Access::out;
    const std::vector<HomePart> parts = bring_home(array, access, writes ? "write_local" : "read_local");
    FleetState& fleet = fleet_of(array);
    fleet.together([&] {
        for (const HomePart& part : parts)
            (writes ? device::upload : device::download)(
                *part.device, array.state().locate(part.slab, part.elements), fleet.host_threads(),
                [&](std::size_t position, std::span<std::byte> chunk) {
                    function(part.elements.first + static_cast<Index>(position / array.type().size), chunk);
                });
    });
}

void require_count(Index given, Index wanted, Rank rank) {
    if (given != wanted)
        throw Error(fmt::format("rank {} gave {} values for {} elements.", rank, given, wanted));
}

} // namespace

void AnyArray::write_local(const Producer& produce) {
    state_->discard();
    stage_local(*this, Access::out, produce);
}

void AnyArray::read_local(const Consumer& consume) const {
    stage_local(*this, Access::in, consume);
}

void AnyArray::write_elements(Index first, Index count, const void* elements, Rank from) {
    // HostCopy serves both directions; here it is only read.
    const HostCopy host{*this, checked_range(*this, first, count, from),
                        const_cast<std::byte*>(static_cast<const std::byte*>(elements))};
    if (count == size())
        state_->discard();
    const std::vector<HomePart> parts = bring_home(*this, host.elements, Access::out, "write_elements");
    if (from != everyone)
        trade_with_root(host, parts, from, Direction::to_devices);
    if (receives(from))
        host.write_to(parts);
}

void AnyArray::read_elements(Index first, Index count, void* elements, Rank to) const {
    const HostCopy host{*this, checked_range(*this, first, count, to), static_cast<std::byte*>(elements)};
    if (const runtime::Background* known = state_->untouched_background()) {
        if (receives(to))
            known->copy_to(state_->bytes(first), host.of(host.elements));
        return;
    }
    const std::vector<HomePart> parts = bring_home(*this, host.elements, Access::in, "read_elements");
    if (to != everyone)
        trade_with_root(host, parts, to, Direction::to_root);
    if (receives(to))
        host.read_from(parts);
    if (to == everyone)
        host.share_with_all();
}

bool AnyArray::receives(Rank to) const {
    return to == everyone || to == fleet_of(*this).rank();
}

void AnyArray::assign_all(Index count, const void* elements, Rank from) {
    FleetState& fleet = fleet_of(*this);
    fleet.together([&] { require_count(receives(from) ? count : size(), size(), fleet.rank()); });
    write_elements(0, size(), elements, from);
}

void AnyArray::touch_host_memory(void* unused, Index count) const {
    device::touch_pages({static_cast<std::byte*>(unused), state_->bytes(count)}, fleet_of(*this).host_threads());
}

void AnyArray::copy_local_to(void* elements) const {
    const HostCopy host{*this, runtime::home_elements(*this, fleet_of(*this).rank()),
                        static_cast<std::byte*>(elements)};
    host.read_from(bring_home(*this, Access::in, "local"));
}

void AnyArray::copy_local_from(Index count, const void* elements) {
    FleetState& fleet = fleet_of(*this);
    const HostCopy host{*this, runtime::home_elements(*this, fleet.rank()),
                        const_cast<std::byte*>(static_cast<const std::byte*>(elements))};
    fleet.together([&] { require_count(count, host.elements.size(), fleet.rank()); });
    state_->discard();
    host.write_to(bring_home(*this, Access::out, "assign_local"));
}

} // namespace clfleet
