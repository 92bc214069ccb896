#include "runtime/exchange.hpp"

#include "device/wait.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace clfleet::runtime {

Exchange::Exchange(FleetState& fleet, std::span<const plan::Transfer> transfers, std::span<ArrayState* const> arrays,
                   bool overlapped)
    : fleet_(fleet), transfers_(transfers), arrays_(arrays), fences_(fleet.devices().size()) {
    std::vector<bool> involved(fences_.size());
    for (const plan::Transfer& transfer : transfers) {
        if (transfer.from.device == transfer.to.device) {
            copy_between_slabs(transfer);
            continue;
        }
        for (const plan::Place place : {transfer.from, transfer.to})
            if (const std::optional<std::size_t> number = fleet.device_number(place.device))
                involved[*number] = true;
    }
    for (std::size_t i = 0; i < involved.size(); ++i) {
        const device::Device& device = *fleet.devices()[i];
        // Sleeping in a CPU driver is cheaper than a further command, and leaves the core to its workers.
        if (involved[i] && device.works_in_host_memory() && !overlapped)
            device.finish();
        else if (involved[i])
            fences_[i] = device::mark(device.queue(), device.where());
    }
}

Exchange::~Exchange() {
    try {
        finish();
    } catch (const std::exception&) {
        // The error that is on its way came first.
    }
}

transport::Endpoint Exchange::endpoint(const plan::Transfer& transfer, plan::Place place) const {
    const ArrayState& array = *arrays_[transfer.array];
    const SlabView slab = array.slab(place);
    const std::size_t number = *fleet_.device_number(place.device);
    const device::Device& device = *fleet_.devices()[number];
    transport::Endpoint end{.host = slab.host,
                            .buffer = slab.buffer,
                            .queue = place == transfer.from ? device.download_queue() : device.upload_queue(),
                            .strips = strips_of(transfer.elements, slab.elements.first, array.type())};
    if (fences_[number])
        end.after.push_back(fences_[number]);
    return end;
}

void Exchange::copy_between_slabs(const plan::Transfer& transfer) const {
    const ArrayState& array = *arrays_[transfer.array];
    const device::Device& device = *fleet_.devices()[*fleet_.device_number(transfer.from.device)];
    transfer.elements.for_each([&, from = array.slab(transfer.from), to = array.slab(transfer.to)](Interval elements) {
        enqueue_copy(device, from, to, elements, array.type());
    });
}

std::uint64_t Exchange::start() {
    transport::Channel& channel = fleet_.channel();
    std::uint64_t sent = 0;
    for (const plan::Transfer& transfer : transfers_) {
        if (transfer.from.device == transfer.to.device)
            continue;
        const Rank sender = fleet_.members()[transfer.from.device].rank;
        const Rank receiver = fleet_.members()[transfer.to.device].rank;
        if (receiver == fleet_.rank())
            requests_.push_back(channel.receive(sender, array_tag, endpoint(transfer, transfer.to)));
        if (sender == fleet_.rank()) {
            requests_.push_back(channel.send(receiver, array_tag, endpoint(transfer, transfer.from)));
            sent += arrays_[transfer.array]->bytes(transfer.elements.size());
        }
    }
    return sent;
}

bool Exchange::ends_at_once() const {
    const device::Clock::time_point deadline = device::Clock::now() + std::chrono::microseconds(30);
    const auto done = [&] { return std::ranges::all_of(requests_, transport::is_done); };
    if (!requests_.empty())
        fleet_.channel().wait_until([&] { return done() || device::Clock::now() > deadline; });
    return done();
}

void Exchange::finish() {
    if (!requests_.empty())
        fleet_.channel().wait(std::exchange(requests_, {}));
}

std::vector<device::Strip> strips_of(const plan::Region& elements, Index first, ElementType type) {
    const auto bytes = [&](Index count) { return static_cast<std::size_t>(count) * type.size; };
    std::vector<device::Strip> strips;
    for (const plan::Run& run : elements.runs())
        strips.push_back(
            {bytes(run.first - first), bytes(run.length), bytes(run.stride), static_cast<std::size_t>(run.count)});
    return strips;
}

} // namespace clfleet::runtime
