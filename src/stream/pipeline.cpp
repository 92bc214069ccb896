#include "stream/pipeline.hpp"

#include "device/wait.hpp"

#include <algorithm>

namespace clfleet::stream {
namespace {

/// One for each stage.
constexpr std::size_t slots_for_copies = 6;
/// One that runs and one that waits.
constexpr std::size_t slots_in_place = 2;
/// For the staging of all devices of a rank.
constexpr std::uint64_t host_budget = 384 << 20;

/// Near the end, a slower device takes only what it should finish while the others do the rest.
bool should_take(const Pipeline& taker, const std::deque<Pipeline>& pipelines, Index unfinished) {
    Index total = 0;
    Index most = 0;
    for (const Pipeline& each : pipelines) {
        total += each.tally().chunks + 1;
        most = std::max(most, each.tally().chunks);
    }
    const Index own = taker.tally().chunks;
    return own == most || static_cast<double>(taker.in_hand() + 1) <= static_cast<double>(unfinished) *
                                                                          static_cast<double>(own + 1) /
                                                                          static_cast<double>(total);
}

} // namespace

Pipeline::Pipeline(Station& station) : dock_{station} {
    for (std::size_t flow = 0; flow < station.job().flows.size(); ++flow)
        dock_.slab_bytes.push_back(station.is_chunked(flow) ? station.slab_bytes(flow) : 0);
    most_slots_ = affordable_slots();
}

Pipeline::~Pipeline() {
    const device::Device& device = dock_.station.device();
    if (!busy_.empty())
        for (cl_command_queue queue : {device.upload_queue(), device.queue(), device.download_queue()})
            device.commands(queue).drain();
}

std::size_t Pipeline::affordable_slots() const {
    const Station& station = dock_.station;
    const Job& job = station.job();
    std::uint64_t on_device = 0;
    std::uint64_t on_host = 0;
    for (std::size_t number = 0; number < job.flows.size(); ++number) {
        const Flow& flow = job.flows[number];
        on_device += dock_.slab_bytes[number] * (flow.is_written && dock_.coverage.is_possible() ? 2 : 1);
        if (station.route(number) == Route::staged)
            on_host += flow.storage->bytes(job.chunks.demand(number).touched);
        else if (station.route(number) == Route::mapped)
            on_host += dock_.slab_bytes[number];
    }
    if (on_device == 0)
        return slots_in_place;
    const device::Device& device = station.device();
    const std::uint64_t room = (device.info().memory - device.allocated()) / 4 * 3;
    const std::uint64_t host_room = host_budget / job.fleet.devices().size();
    return std::clamp<std::size_t>(std::min(room / on_device, host_room / std::max<std::uint64_t>(on_host, 1)), 1,
                                   slots_for_copies);
}

void Pipeline::start(Interval part) {
    if (busy_.empty())
        busy_since_ = Clock::now();
    const auto idle = std::ranges::find_if(slots_, &Slot::is_idle);
    busy_.push_back(idle != slots_.end() ? &*idle : &slots_.emplace_back(dock_));
    busy_.back()->start(part);
}

bool Pipeline::advance() {
    bool moved = false;
    for (Slot* slot : busy_) {
        moved |= slot->advance();
        if (slot->is_idle()) {
            ++tally_.chunks;
            tally_.bytes += slot->bytes();
        }
    }
    if (std::erase_if(busy_, std::mem_fn(&Slot::is_idle)) != 0 && busy_.empty())
        tally_.seconds += device::seconds_since(busy_since_);
    return moved;
}

bool Pipeline::help() {
    return std::ranges::any_of(busy_, &Slot::help);
}

void run_chunks(std::deque<Pipeline>& pipelines, const Chunks& chunks, Interval numbers,
                const std::function<void(Index)>& progress) {
    Index next = numbers.first;
    Index done = 0;
    for (device::Backoff backoff; done < numbers.size();) {
        bool moved = false;
        Index in_hand = 0;
        for (Pipeline& pipeline : pipelines) {
            if (next < numbers.last && pipeline.has_room() && should_take(pipeline, pipelines, numbers.size() - done)) {
                pipeline.start(chunks[next++]);
                moved = true;
            }
            moved |= pipeline.advance();
            in_hand += pipeline.in_hand();
        }
        if (const Index now = next - numbers.first - in_hand; now != done)
            progress(done = now);
        if (moved || std::ranges::any_of(pipelines, &Pipeline::help))
            backoff.reset();
        else
            backoff.pause();
    }
}

} // namespace clfleet::stream
