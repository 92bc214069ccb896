#include "runtime/changes.hpp"

#include "device/program.hpp"
#include "plan/arithmetic.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace clfleet::runtime {
namespace {

constexpr std::string_view changes_source =
#include "runtime/changes.cl.inc"
    ;

constexpr Index units_in_a_group = 32;
constexpr Index groups_in_a_block = 8;
constexpr Index units_in_a_block = units_in_a_group * groups_in_a_block;
/// Lists pass through a device in slices, so that they add little to its memory.
constexpr std::uint64_t largest_slice = 32 << 20;

/// The start of a Change in changes.cl.
struct ChangeHead {
    cl_long first;
    cl_uint changed;
    cl_uint piece;
};

/// What is compared and merged as one: different pieces may write different lanes or fields of an element.
std::size_t unit_of(const ArrayState& array) {
    const ElementType type = array.type();
    return type.kind == NumberKind::opaque ? std::gcd(type.size, sizeof(cl_int)) : type.lane_size();
}

Interval units_of(const ArrayState& array, Interval elements) {
    const auto each = static_cast<Index>(array.type().size / unit_of(array));
    return {elements.first * each, elements.last * each};
}

std::size_t record_size(const ArrayState& array) {
    return sizeof(ChangeHead) + units_in_a_group * unit_of(array);
}

std::uint64_t slice_size(const device::Device& device) {
    return std::min(largest_slice, device.info().largest_buffer / 8);
}

Index records_in_a_slice(const ArrayState& array, const device::Device& device) {
    return std::max(static_cast<Index>(slice_size(device) / record_size(array)), groups_in_a_block);
}

/// No buffer if it would leave the device short of memory, or if others who share the device have taken it.
device::Buffer allocate_if_spare(device::Device& device, std::size_t size) try {
    const bool spare = device.allocated() + size <= device.info().memory / 4 * 3;
    return spare ? device.allocate(size, "the old values of a scattered array") : device::Buffer();
} catch (const Error&) {
    return {};
}

template <class... Arguments>
void launch_on_changes(const ArrayState& array, std::size_t device_number, const char* name, Index items,
                       const Arguments&... arguments) {
    constexpr Index group = 64;
    const ElementType unit{NumberKind::unsigned_integer, unit_of(array)};
    const device::KernelHandle& kernel = array.fleet().own_kernel(
        device_number, changes_source, name,
        fmt::format("-D UNIT={} -D GROUP={} -D BLOCK={}", unit.name(), units_in_a_group, units_in_a_block));
    device::set_arguments(kernel, arguments...);
    array.fleet().devices()[device_number]->commands().launch(kernel.get(), round_up(items, group), group,
                                                              "launching the merge of a scattered array");
}

device::BufferRange start_of(const device::Buffer& buffer, std::size_t size) {
    return {buffer.get(), buffer.host(), 0, size};
}

/// A list's records.
struct Records {
    std::span<const std::byte> list;
    std::size_t record_size;

    [[nodiscard]] Index size() const { return static_cast<Index>(list.size() / record_size); }
    [[nodiscard]] ChangeHead head(Index number) const {
        ChangeHead head{};
        std::memcpy(&head, &list[number * record_size], sizeof head);
        return head;
    }
    /// The first record that is of a later piece, or of this one and from `unit` on.
    [[nodiscard]] Index lower_bound(cl_uint piece, Index unit) const {
        Interval range{0, size()};
        while (!range.empty()) {
            const Index middle = std::midpoint(range.first, range.last);
            const ChangeHead found = head(middle);
            if (std::pair(found.piece, found.first) < std::pair<cl_uint, cl_long>(piece, unit))
                range.first = middle + 1;
            else
                range.last = middle;
        }
        return range.first;
    }
};

/// A launch holds one piece's records only, so that no two of them meet.
void run_lists(const ArrayState& array, const HomePart& part, ChangeLists lists, cl_mem undone) {
    const Interval units = units_of(array, part.elements);
    const Index most = records_in_a_slice(array, *part.device);
    device::Buffer slice;
    const auto run_piece = [&](const Records& records, cl_uint piece) {
        const Index last = records.lower_bound(piece, units.last);
        for (Index first = records.lower_bound(piece, units.first - units_in_a_group + 1); first < last;
             first += most) {
            const Index count = std::min(most, last - first);
            const std::size_t size = count * records.record_size;
            if (slice.size() < size)
                slice = part.device->allocate(size, "the changes to a scattered array");
            device::write(*part.device, start_of(slice, size), array.fleet().host_threads(),
                          &records.list[first * records.record_size]);
            launch_on_changes(array, part.device_number, "apply_changes", count * units_in_a_group, slice.get(), count,
                              part.slab.buffer, units_of(array, part.slab.elements).first, units.first, units.last,
                              undone);
        }
    };
    for (const std::span<const std::byte> list : lists) {
        const Records records{list, record_size(array)};
        for (Index first = 0; first < records.size(); first = records.lower_bound(records.head(first).piece + 1, 0))
            run_piece(records, records.head(first).piece);
    }
    part.device->commands().flush();
}

} // namespace

ChangeFinder::ChangeFinder(const ArrayState& array, const Piece& piece, const SlabView& slab, Interval window)
    : array_(&array), device_(&piece.device), device_number_(piece.device_number), slab_(slab), window_(window),
      before_(allocate_if_spare(*device_, array.bytes(window.size()))), starts_(blocks_of(window).last + 1),
      device_starts_(device_->allocate(starts_.size() * sizeof(Index), "the changes to a scattered array")) {
    if (before_.get()) {
        enqueue_copy(*device_, slab, {before_.get(), window, before_.host()}, window, array.type());
        return;
    }
    const std::size_t block_size = units_in_a_block * unit_of(array);
    before_ = device_->allocate(round_up(slice_size(*device_) + 1, block_size), "the old values of a scattered array");
    before_on_host_ = device::Pages(array.bytes(window.size()));
    device::read(*device_, array.locate(slab, window), array.fleet().host_threads(), before_on_host_.data());
}

Interval ChangeFinder::blocks_of(Interval elements) const {
    const Interval units = units_of(*array_, intersect(elements, window_));
    const Index origin = units_of(*array_, window_).first;
    if (units.empty())
        return {};
    return {(units.first - origin) / units_in_a_block, (units.last - 1 - origin) / units_in_a_block + 1};
}

void ChangeFinder::find(Interval blocks, cl_mem changes, std::uint32_t piece) const {
    const Interval units = units_of(*array_, window_);
    const auto compare = [&](Interval part, Index first_copied_block) {
        launch_on_changes(*array_, device_number_, "find_changes", part.size(), before_.get(), first_copied_block,
                          slab_.buffer, units.first - units_of(*array_, slab_.elements).first, units.size(),
                          units.first, device_starts_.get(), part.first, part.last, changes, starts_[blocks.first],
                          piece);
    };
    if (!before_on_host_.data())
        return compare(blocks, 0);
    const std::size_t block_size = units_in_a_block * unit_of(*array_);
    const auto blocks_in_a_slice = static_cast<Index>(before_.size() / block_size);
    for (Index first = blocks.first; first < blocks.last; first += blocks_in_a_slice) {
        const Interval part{first, std::min(first + blocks_in_a_slice, blocks.last)};
        const std::size_t size = std::min(part.last * block_size, before_on_host_.size()) - first * block_size;
        device::write(*device_, start_of(before_, size), array_->fleet().host_threads(),
                      before_on_host_.data() + first * block_size);
        compare(part, first);
    }
}

void ChangeFinder::count() {
    const device::BufferRange starts = start_of(device_starts_, device_starts_.size());
    const unsigned threads = array_->fleet().host_threads();
    find(blocks_of(window_), nullptr, 0);
    device::read(*device_, starts, threads, starts_.data());
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), Index{0});
    device::write(*device_, starts, threads, starts_.data());
}

std::size_t ChangeFinder::list_size(Interval elements) const {
    const Interval blocks = blocks_of(elements);
    return (starts_[blocks.last] - starts_[blocks.first]) * record_size(*array_);
}

void ChangeFinder::write_list(Interval elements, std::uint32_t piece, std::byte* list) {
    if (list_size(elements) == 0)
        return;
    const Index most = records_in_a_slice(*array_, *device_);
    const device::Buffer slice = device_->allocate(std::min(list_size(elements), most * record_size(*array_)),
                                                   "the changes to a scattered array");
    for (Interval blocks = blocks_of(elements); starts_[blocks.first] != starts_[blocks.last];) {
        const Index* const first = &starts_[blocks.first];
        const Index* const last = std::upper_bound(first, first + blocks.size() + 1, *first + most) - 1;
        const std::size_t size = (*last - *first) * record_size(*array_);
        find({blocks.first, blocks.first + (last - first)}, slice.get(), piece);
        device::read(*device_, start_of(slice, size), array_->fleet().host_threads(), list);
        list += size;
        blocks.first += last - first;
    }
}

void apply_changes(const ArrayState& array, const HomePart& part, ChangeLists lists) {
    run_lists(array, part, lists, nullptr);
}

bool has_undone_changes(const ArrayState& array, const HomePart& part, ChangeLists lists) {
    const device::Buffer flag = part.device->allocate(sizeof(cl_int), "the changes to a scattered array");
    run_lists(array, part, lists, flag.get());
    cl_int undone = 0;
    device::read(*part.device, start_of(flag, sizeof undone), 1, &undone);
    return undone != 0;
}

} // namespace clfleet::runtime
