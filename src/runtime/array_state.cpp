#include "runtime/array_state.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::runtime {

ArrayState::ArrayState(FleetState& fleet, ElementType type, Index size)
    : fleet_(fleet.shared_from_this()), type_(type), size_(size), number_(fleet_->next_array_number()) {
    if (type.size == 0 || type.lanes == 0 || type.size % type.lanes != 0)
        throw Error(fmt::format("no element type has {} bytes in {} lanes.", type.size, type.lanes));
    if (static_cast<std::uint64_t>(size) > (std::uint64_t{1} << 60) / type.size)
        throw Error(fmt::format("an array of {} x {} is larger than 2^60 bytes.", size, type.name()));
}

void ArrayState::record(const plan::SharedHoldings& after, bool written) {
    contents_.holdings = after;
    contents_.written |= written;
}

const Background* ArrayState::untouched_background() const {
    return contents_.written ? nullptr : &contents_.background;
}

void ArrayState::reset(Background background) {
    contents_.holdings = plan::Replayer::nothing_held();
    contents_.background = std::move(background);
    contents_.written = false;
    for (Slab& slab : contents_.slabs)
        slab.stale = true;
}

void ArrayState::discard() {
    reset({});
    contents_.written = true;
    for (Slab& slab : contents_.slabs)
        slab.stale = false;
}

const ArrayState::Slab* ArrayState::find(plan::Place place) const {
    const auto found = std::ranges::find(contents_.slabs, place, &Slab::place);
    return found == contents_.slabs.end() ? nullptr : &*found;
}

SlabView ArrayState::slab(plan::Place place) const {
    const Slab* found = find(place);
    return found ? SlabView{found->buffer.get(), found->elements, found->buffer.host()} : SlabView{};
}

bool ArrayState::is_ready(plan::Place place, Interval span) const {
    const Slab* found = find(place);
    return found && !found->stale && found->elements.contains(span);
}

Interval ArrayState::valid_at(plan::Place place) const {
    const auto found = std::ranges::lower_bound(*holdings(), place, {}, &plan::Holding::place);
    return found != holdings()->end() && found->place == place ? found->valid.bounds() : Interval{};
}

Interval widened(Interval needed, Index pad, Index size) {
    return intersect({round_down(std::max<Index>(needed.first - pad, 0), slab_alignment), needed.last + pad},
                     {0, size});
}

Index padding_for(Interval needed, Index row_size) {
    constexpr Index longest_row_to_pad = 1 << 16;
    return std::max(needed.size() / 64, 2 * std::min(row_size, longest_row_to_pad) + slab_alignment);
}

Interval padded(Interval needed, Index size, Index row_size, ElementType type, const device::Device& device) {
    const Interval roomy = widened(needed, padding_for(needed, row_size), size);
    return roomy.size() * type.size <= device.info().largest_buffer ? roomy : widened(needed, 0, size);
}

void ArrayState::prepare(plan::Place place, Interval span, Index row_size, std::string_view purpose) {
    device::Device& device = *fleet_->devices()[place.device - fleet_->first_member()];
    std::vector<Slab>& slabs = contents_.slabs;
    auto old = std::ranges::find(slabs, place, &Slab::place);
    if (old != slabs.end() && old->elements.contains(span)) {
        if (old->stale)
            contents_.background.paint(device, old->buffer, bytes(old->elements.first), fleet_->host_threads());
        old->stale = false;
        return;
    }

    const Interval valid = valid_at(place);
    if (old != slabs.end() && valid.empty()) {
        slabs.erase(old);
        old = slabs.end();
    }
    const Interval elements = padded(hull(span, valid), size_, row_size, type_, device);
    Slab grown{place, device.allocate(bytes(elements.size()), purpose), elements};
    if (!contents_.background.is_zero())
        contents_.background.paint(device, grown.buffer, bytes(elements.first), fleet_->host_threads());
    if (old == slabs.end()) {
        slabs.push_back(std::move(grown));
        return;
    }
    enqueue_copy(device, slab(place), {grown.buffer.get(), elements, grown.buffer.host()}, valid, type_);
    *old = std::move(grown);
}

device::BufferRange ArrayState::locate(const SlabView& slab, Interval elements) const {
    return {slab.buffer, slab.host, bytes(elements.first - slab.elements.first), bytes(elements.size()), type_.size};
}

const device::Buffer& ArrayState::partial(std::size_t device_number) {
    partials_.resize(fleet_->devices().size());
    device::Buffer& buffer = partials_[device_number];
    if (!buffer.get())
        buffer = fleet_->devices()[device_number]->allocate(bytes(size_), "a device's copy of a reduced array");
    return buffer;
}

AnyArray new_array(FleetState& fleet, ElementType type, const Shape& shape) {
    return {std::make_shared<ArrayState>(fleet, type, shape.size()), shape};
}

FleetState& fleet_of(const AnyArray& array) {
    return array.state().fleet();
}

void swap_contents(const AnyArray& a, const AnyArray& b) {
    a.state().swap_contents(b.state());
}

} // namespace clfleet::runtime
