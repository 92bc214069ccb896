#include "stream/slot.hpp"

#include <cstring>

namespace clfleet::stream {

using device::Direction;

Slot::Slot(Dock& dock)
    : dock_(dock), station_(dock.station), job_(station_.job()), device_(station_.device()),
      views_(job_.task().uses.size()) {
    for (std::size_t number = 0; number < job_.flows.size(); ++number) {
        const Flow& flow = job_.flows[number];
        if (station_.is_chunked(number))
            berths_.push_back(
                {number, flow, station_.route(number), station_.take_buffer(dock.slab_bytes[number], number)});
        for (const std::size_t use : flow.uses)
            views_[use] = station_.view(number);
    }
}

void Slot::start(Interval part) {
    part_ = part;
    bytes_ = 0;
    auto berth = berths_.begin();
    for (std::size_t number = 0; number < job_.flows.size(); ++number) {
        const Flow& flow = job_.flows[number];
        if (flow.role != Flow::Role::chunked)
            continue;
        Footprint footprint = flow.footprint(job_.task(), part);
        bytes_ += flow.storage->bytes((flow.is_read ? footprint.touched.size() : 0) + footprint.written.size());
        if (!station_.is_chunked(number))
            continue;
        berth->slab = station_.slab_for(number, footprint.touched.bounds());
        (berth++)->footprint = std::move(footprint);
    }
    is_guessing_ = dock_.coverage.is_promising();
    is_retried_ = false;
    load();
}

bool Slot::advance() {
    bool moved = false;
    for (; !is_idle() && errand_.is_done() && (!event_ || device::is_complete(event_.get(), device_.where()));
         moved = true) {
        event_ = {};
        switch (stage_) {
        case Stage::loading:
            upload();
            break;
        case Stage::uploading:
            compute();
            break;
        case Stage::computing:
            after_computing();
            break;
        case Stage::judging:
            after_judging();
            break;
        case Stage::downloading:
            store();
            break;
        default:
            stage_ = Stage::idle;
        }
    }
    return moved;
}

bool Slot::needs_contents(const Berth& berth) const {
    if (berth.flow.storage->is_blank() && berth.route == Route::staged)
        return false;
    return berth.flow.is_written ? !is_guessing_ : !is_retried_;
}

std::byte* Slot::staging_of(Berth& berth) const {
    if (!berth.staging.bytes().data())
        berth.staging = device_.pinned().take(berth.flow.storage->bytes(job_.chunks.demand(berth.number).touched));
    return berth.staging.bytes().data();
}

Load Slot::load_of(Berth& berth, const plan::Region& elements) const {
    if (berth.route == Route::mapped)
        return {berth.flow.storage, elements, berth.buffer.host(), berth.slab.first};
    return {berth.flow.storage, elements, staging_of(berth)};
}

void Slot::load() {
    std::vector<Load> loads;
    for (Berth& berth : berths_)
        if (berth.route != Route::direct && needs_contents(berth))
            loads.push_back(load_of(berth, berth.footprint.touched));
    errand_ = haul(std::move(loads), Direction::up, job_.fleet.host_threads());
    stage_ = Stage::loading;
}

void Slot::copy(Berth& berth, const plan::Region& elements, Direction direction) {
    // Drivers limit a rectangle's pitch, and the two ends of a wrapped halo are as far apart as an array allows.
    constexpr std::size_t widest_pitch = 1 << 30;
    const Storage& storage = *berth.flow.storage;
    cl_command_queue queue = direction == Direction::up ? device_.upload_queue() : device_.download_queue();
    const bool is_direct = berth.route == Route::direct;
    std::byte* packed = is_direct ? nullptr : staging_of(berth);
    for (const plan::Run& run : elements.runs()) {
        const std::size_t offset = storage.bytes(run.first - berth.slab.first);
        const std::size_t length = storage.bytes(run.length);
        const std::size_t pitch = storage.bytes(run.stride);
        const bool is_rectangle =
            !is_direct && run.count > 2 && pitch <= widest_pitch && offset % pitch + length <= pitch;
        const std::size_t rows = is_rectangle ? run.count : 1;
        for (Index row = 0; row < run.count; row += static_cast<Index>(rows)) {
            std::byte* host = is_direct ? storage.memory + storage.bytes(run[row].first) : packed;
            device::enqueue_copy(queue, berth.buffer.get(), {offset + row * pitch, length, pitch, rows}, host,
                                 direction, event_.out(), device_.where());
            packed = host + rows * length;
        }
    }
}

void Slot::await(Stage stage, cl_command_queue queue) {
    stage_ = stage;
    if (event_)
        device_.commands(queue).flush();
}

void Slot::upload() {
    for (Berth& berth : berths_)
        if (berth.route != Route::mapped && needs_contents(berth))
            copy(berth, berth.footprint.touched, Direction::up);
    await(Stage::uploading, device_.upload_queue());
}

Coverage::Pair Slot::pair_of(Berth& berth) {
    if (!verdict_) {
        verdict_ = &station_.take_buffer(sizeof(cl_uint), berth.number);
        verdict_on_host_ = device_.pinned().take(sizeof(cl_uint));
    }
    if (!berth.twin)
        berth.twin = &station_.take_buffer(dock_.slab_bytes[berth.number], berth.number);
    const Interval written = berth.footprint.written.bounds();
    const auto offset = [&](Index element) { return berth.flow.storage->bytes(element - berth.slab.first); };
    const Interval bytes{static_cast<Index>(offset(written.first)), static_cast<Index>(offset(written.last))};
    return {berth.buffer.get(), berth.twin->get(), written.empty() ? Interval{} : bytes, verdict_->get(),
            berth.flow.storage->type};
}

void Slot::run_kernel(bool on_twins) {
    for (const Berth& berth : berths_) {
        const device::Buffer& buffer = on_twins && berth.twin ? *berth.twin : berth.buffer;
        for (const std::size_t use : berth.flow.uses)
            views_[use] = {buffer.get(), berth.slab, buffer.host()};
    }
    job_.launch.work.enqueue({device_, station_.device_number(), part_, views_});
}

void Slot::compute() {
    std::vector<Coverage::Pair> pairs;
    for (Berth& berth : berths_) {
        if (is_guessing_ && berth.flow.is_written)
            pairs.push_back(pair_of(berth));
        else if (berth.flow.storage->is_blank() && berth.route == Route::staged && dock_.slab_bytes[berth.number] != 0)
            device_.commands().zero(berth.buffer.get(), dock_.slab_bytes[berth.number]);
    }
    launched_ = Clock::now();
    for (const Coverage::Pair& pair : pairs)
        dock_.coverage.contrast(pair);
    run_kernel(/*on_twins=*/false);
    if (is_guessing_)
        run_kernel(/*on_twins=*/true);
    for (const Coverage::Pair& pair : pairs)
        dock_.coverage.compare(pair);
    event_ = device::mark(device_.queue(), device_.where());
    stage_ = Stage::computing;
}

void Slot::after_computing() {
    const double taken = device::seconds_since(std::max(launched_, dock_.last_computed));
    dock_.coverage.note_time(taken, is_guessing_ ? 2 : 1, bytes_);
    dock_.last_computed = Clock::now();
    if (!is_guessing_)
        return download();
    device::enqueue_copy(device_.download_queue(), verdict_->get(), {0, sizeof(cl_uint)},
                         verdict_on_host_.bytes().data(), Direction::down, event_.out(), device_.where());
    await(Stage::judging, device_.download_queue());
}

void Slot::after_judging() {
    cl_uint differs = 0;
    std::memcpy(&differs, verdict_on_host_.bytes().data(), sizeof differs);
    dock_.coverage.note_verdict(differs == 0);
    if (differs == 0)
        return download();
    is_guessing_ = false;
    is_retried_ = true;
    load();
}

void Slot::download() {
    for (Berth& berth : berths_)
        if (berth.route != Route::mapped && berth.flow.is_written)
            copy(berth, berth.footprint.written, Direction::down);
    await(Stage::downloading, device_.download_queue());
}

void Slot::store() {
    std::vector<Load> loads;
    for (Berth& berth : berths_)
        if (berth.route != Route::direct && berth.flow.is_written)
            loads.push_back(load_of(berth, berth.footprint.written));
    errand_ = haul(std::move(loads), Direction::down, job_.fleet.host_threads());
    stage_ = Stage::storing;
}

} // namespace clfleet::stream
