#include "runtime/exchange.hpp"

#include "device/wait.hpp"

#include <algorithm>
#include <chrono>

namespace clfleet::runtime {
namespace {

/// Waits for about as long as it takes to launch a piece's edges apart.
bool end_at_once(transport::Channel& channel, std::span<const transport::Request> requests) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + std::chrono::microseconds(30);
    const auto done = [&] { return std::ranges::all_of(requests, transport::is_done); };
    channel.wait_until([&] { return done() || Clock::now() > deadline; });
    return done();
}

} // namespace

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
            if (local_device(place))
                involved[place.device - fleet.first_member()] = true;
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

device::Device* Exchange::local_device(plan::Place place) const {
    const bool here = fleet_.members()[place.device].rank == fleet_.rank();
    return here ? fleet_.devices()[place.device - fleet_.first_member()].get() : nullptr;
}

std::vector<device::Strip> Exchange::strips(const plan::Transfer& transfer, plan::Place place) const {
    const ArrayState& array = *arrays_[transfer.array];
    const Index start = array.slab(place).elements.first;
    std::vector<device::Strip> result;
    for (const plan::Run& run : transfer.elements.runs())
        result.push_back({array.bytes(run.first - start), array.bytes(run.length), array.bytes(run.stride),
                          static_cast<std::size_t>(run.count)});
    return result;
}

transport::Endpoint Exchange::endpoint(const plan::Transfer& transfer, plan::Place place) const {
    const SlabView slab = arrays_[transfer.array]->slab(place);
    const device::Device& device = *local_device(place);
    transport::Endpoint end{.host = slab.host,
                            .buffer = slab.buffer,
                            .queue = place == transfer.from ? device.download_queue() : device.upload_queue(),
                            .strips = strips(transfer, place)};
    if (const device::Event& fence = fences_[place.device - fleet_.first_member()])
        end.after.push_back(fence);
    return end;
}

void Exchange::copy_between_slabs(const plan::Transfer& transfer) const {
    const ArrayState& array = *arrays_[transfer.array];
    const device::Device& device = *local_device(transfer.from);
    const SlabView from = array.slab(transfer.from);
    const SlabView to = array.slab(transfer.to);
    transfer.elements.for_each([&](Interval elements) {
        device.check(clEnqueueCopyBuffer(device.queue(), from.buffer, to.buffer, array.locate(from, elements).offset,
                                         array.locate(to, elements).offset, array.bytes(elements.size()), 0, nullptr,
                                         nullptr),
                     "clEnqueueCopyBuffer");
    });
}

std::uint64_t Exchange::complete(const std::function<void()>& meanwhile) {
    transport::Channel& channel = fleet_.channel();
    std::vector<transport::Request> requests;
    std::uint64_t sent = 0;
    for (const plan::Transfer& transfer : transfers_) {
        if (transfer.from.device == transfer.to.device)
            continue;
        if (local_device(transfer.to))
            requests.push_back(channel.receive(fleet_.members()[transfer.from.device].rank, array_tag,
                                               endpoint(transfer, transfer.to)));
        if (local_device(transfer.from)) {
            requests.push_back(
                channel.send(fleet_.members()[transfer.to.device].rank, array_tag, endpoint(transfer, transfer.from)));
            sent += arrays_[transfer.array]->bytes(transfer.elements.size());
        }
    }
    if (requests.empty())
        return sent;
    try {
        if (meanwhile && !end_at_once(channel, requests))
            meanwhile();
    } catch (...) {
        channel.wait(requests); // they point into the slabs
        throw;
    }
    channel.wait(requests);
    return sent;
}

} // namespace clfleet::runtime
