#include "stencil/snapshots.hpp"

#include "device/staging.hpp"
#include "device/wait.hpp"

namespace clfleet::stencil {

SnapshotTaker::SnapshotTaker(Fleet fleet, const Problem& problem, const Stepping& options)
    : fleet_(std::move(fleet)), problem_(problem), options_(options) {
    if (!options.snapshot_folder.empty())
        runtime::make_folder(*fleet_.state(), options.snapshot_folder, "snapshot");
}

void SnapshotTaker::copy_aside(const runtime::Piece& piece, std::span<const Use> uses) {
    device::Device& device = piece.device;
    for (std::size_t field = 0; field < uses.size(); ++field) {
        const Interval cells{piece.indices.first * problem_.slice_size(), piece.indices.last * problem_.slice_size()};
        device::Buffer buffer = device.allocate(cells.size() * uses[field].array.type().size, "a snapshot");
        copy_slices(piece, piece.slabs[field], {buffer.get(), cells, buffer.host()}, uses[field].array);
        copies_.push_back(
            {&device, field, piece.indices, std::move(buffer), device::mark(device.queue(), device.where())});
    }
}

void SnapshotTaker::deliver(Index step) {
    Snapshot snapshot{.step = step};
    for (const Copy& copy : copies_)
        snapshot.rows = hull(snapshot.rows, copy.slices);
    for (const Copy& copy : copies_) {
        const std::size_t slice_bytes = copy.buffer.size() / copy.slices.size();
        device::Pages& host = host_[copy.field];
        if (host.size() != snapshot.rows.size() * slice_bytes)
            host = device::Pages(snapshot.rows.size() * slice_bytes);
        copy.device->wait(copy.made);
        // On the device's download queue, this would hold up the halos.
        const device::Queue queue = copy.device->make_queue();
        const std::size_t offset = (copy.slices.first - snapshot.rows.first) * slice_bytes;
        device::read_aside(*copy.device, queue.get(), {copy.buffer.get(), copy.buffer.host(), 0, copy.buffer.size()},
                           fleet_.state()->host_threads(), host.data() + offset);
    }
    for (const device::Pages& host : host_)
        snapshot.fields.emplace_back(host.bytes());
    if (files_)
        files_->write(snapshot);
    if (options_.on_snapshot)
        options_.on_snapshot(snapshot);
}

void SnapshotTaker::take(const Stepper& stepper) {
    finish();
    std::vector<Use> uses;
    for (int field = 0; field < problem_.field_count(); ++field)
        if (problem_.fields[field].evolves())
            uses.push_back(in(stepper.present(field), own));
    host_.resize(uses.size());
    if (!options_.snapshot_folder.empty()) {
        files_.emplace(fleet_, problem_, stepper, options_.snapshot_folder);
        writing_ = {stepper.next_step(), stepper.next_step()};
    }
    const bool wanted = files_ || options_.on_snapshot;
    runtime::run(*fleet_.state(), stepper.task("the stencil's snapshot", uses), [&](const runtime::Piece& piece) {
        if (wanted)
            copy_aside(piece, uses);
    });
    if (wanted)
        delivery_ = std::async(std::launch::async, &SnapshotTaker::deliver, this, stepper.next_step());
}

void SnapshotTaker::tend(Index step) {
    if (!writing_ || step < writing_->last)
        return;
    // Asking costs a message, so each wait is as long as all before it.
    writing_->last = step + (step - writing_->first);
    const int busy = delivery_.wait_for(std::chrono::seconds(0)) == std::future_status::ready ? 0 : 1;
    if (std::ranges::max(fleet_.state()->allgather(busy)) == 0)
        publish();
}

void SnapshotTaker::await_delivery() {
    fleet_.together([this] {
        if (delivery_.valid())
            delivery_.get();
    });
}

void SnapshotTaker::publish() {
    writing_.reset();
    await_delivery();
    files_->collect();
    delivery_ = std::async(std::launch::async, &SnapshotFiles::publish, &*files_);
}

void SnapshotTaker::finish() {
    if (writing_)
        publish();
    await_delivery();
    files_.reset();
    copies_.clear();
}

} // namespace clfleet::stencil
