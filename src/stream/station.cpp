#include "stream/station.hpp"

#include "runtime/combine.hpp"
#include "runtime/scheduler.hpp"

#include <algorithm>

namespace clfleet::stream {
namespace {

constexpr std::size_t most_kept = 64;

/// One driver's pinned memory serves all its devices.
bool is_pinned(runtime::FleetState& fleet, const device::Device& device, const Storage& storage) {
    return std::ranges::any_of(fleet.devices(), [&](const auto& owner) {
        return owner->info().platform == device.info().platform && owner->pinned().holds(storage.all_memory());
    });
}

} // namespace

Route choose_route(runtime::FleetState& fleet, device::Device& device, const Flow& flow, std::size_t alignment) {
    const Storage& storage = *flow.storage;
    const bool in_memory = !storage.all_memory().empty();
    if (flow.role != Flow::Role::reduced && in_memory &&
        reinterpret_cast<std::uintptr_t>(storage.memory) % alignment == 0 && device.works_at_any_address())
        return Route::in_place;
    if (flow.role != Flow::Role::chunked)
        return Route::held;
    if (device.works_in_host_memory())
        return Route::mapped;
    return in_memory && flow.is_simple && is_pinned(fleet, device, storage) ? Route::direct : Route::staged;
}

Station::Station(const Job& job, std::size_t device_number)
    : job_(job), device_(*job.fleet.devices()[device_number]), device_number_(device_number) {
    for (const Flow& flow : job.flows)
        stock_.push_back({choose_route(job.fleet, device_, flow, job.launch.traits.alignment)});
    for (std::size_t flow = 0; flow < stock_.size(); ++flow)
        supply(flow, stock_[flow]);
}

void Station::supply(std::size_t number, Stock& stock) {
    const Flow& flow = job_.flows[number];
    const Storage& storage = *flow.storage;
    const Interval whole{0, storage.shape.size()};
    if (stock.route == Route::in_place) {
        stock.wrapper = device_.wrap(storage.memory, storage.all_memory().size());
        stock.view = {stock.wrapper.get(), whole, storage.memory};
    } else if (stock.route == Route::held) {
        const device::Buffer& buffer = take_buffer(storage.bytes(whole.size()), number);
        stock.view = {buffer.get(), whole, buffer.host()};
        if (flow.role == Flow::Role::resident)
            fill(number, whole, stock.view);
        else
            runtime::Background(runtime::Combiner(storage.type, job_.task().uses[flow.uses[0]].reduction).identity())
                .paint(device_, buffer, 0, job_.fleet.host_threads());
    } else if (job_.chunks.count() > 1 || job_.chunks.demand(number).spanned < whole.size()) {
        stock.is_whole = std::ranges::any_of(
            flow.uses, [&](std::size_t use) { return job_.launch.work.needs_whole_array(device_number_, use); });
    }
}

std::string Station::purpose(std::size_t flow) const {
    return runtime::name_of_use(job_.task(), job_.flows[flow].uses.front());
}

Interval Station::slab_for(std::size_t number, Interval touched) const {
    const Flow& flow = job_.flows[number];
    const Shape& shape = job_.task().uses[flow.uses.front()].array.shape();
    if (stock_[number].is_whole)
        return {0, shape.size()};
    return runtime::padded(touched, shape.size(), shape.row_size(), flow.storage->type, device_);
}

std::size_t Station::slab_bytes(std::size_t number) const {
    Index elements = 0;
    for (Index chunk = 0; chunk < job_.chunks.count(); ++chunk) {
        const Footprint footprint = job_.flows[number].footprint(job_.task(), job_.chunks[chunk]);
        elements = std::max(elements, slab_for(number, footprint.touched.bounds()).size());
    }
    constexpr Index vector = 16; // Coverage works in these
    return round_up(static_cast<Index>(job_.flows[number].storage->bytes(elements)), vector);
}

const device::Buffer& Station::take_buffer(std::size_t size, std::size_t flow) {
    const std::uint64_t allocated = device_.allocated();
    const bool keep = kept_ < most_kept && size <= std::min<std::uint64_t>(device_.info().memory / 2048, 32 << 20);
    const device::Buffer& buffer =
        keep ? job_.fleet.scratch(device_number_, runtime::stream_slots + kept_++, std::max<std::size_t>(size, 1))
             : buffers_.emplace_back(device_.allocate(size, purpose(flow)));
    if (device_.allocated() != allocated && !buffer.host())
        device_.finish(); // new memory is zeroed on the kernels' queue
    return buffer;
}

void Station::fill(std::size_t flow, const plan::Region& elements, const runtime::SlabView& view) const {
    const Storage& storage = *job_.flows[flow].storage;
    elements.for_each([&](Interval part) {
        const device::BufferRange range{view.buffer, view.host, storage.bytes(part.first - view.elements.first),
                                        storage.bytes(part.size()), storage.type.size};
        device::upload(device_, range, job_.fleet.host_threads(),
                       [&](std::size_t position, std::span<std::byte> chunk) {
                           storage.read(part.first + static_cast<Index>(position / storage.type.size), chunk);
                       });
    });
}

device::Buffer Station::load(std::size_t flow, const plan::Region& elements, runtime::SlabView& view) const {
    const Interval slab = slab_for(flow, elements.bounds());
    device::Buffer buffer = device_.allocate(job_.flows[flow].storage->bytes(slab.size()), purpose(flow));
    view = {buffer.get(), slab, buffer.host()};
    fill(flow, elements, view);
    return buffer;
}

std::vector<std::byte> Station::partial(std::size_t flow) const {
    const runtime::SlabView& copy = view(flow);
    std::vector<std::byte> bytes(job_.flows[flow].storage->bytes(copy.elements.size()));
    device::read(device_, {copy.buffer, copy.host, 0, bytes.size()}, job_.fleet.host_threads(), bytes.data());
    return bytes;
}

} // namespace clfleet::stream
