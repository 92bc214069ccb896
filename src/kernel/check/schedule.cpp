#include "kernel/check/schedule.hpp"

#include <algorithm>
#include <bit>

namespace clfleet::kernel {
namespace {

constexpr std::size_t most_kinds = 1024;

struct Hash {
    std::uint64_t value = 0;

    template <class... Numbers>
    void add(Numbers... numbers) {
        ((value = (std::rotl(value, 29) ^ static_cast<std::uint64_t>(numbers)) * 0x9E3779B97F4A7C15 + 1), ...);
    }
};

/// A function has no identity but its answers, which show a halo best away from the range's ends.
void add_answers(Hash& hash, const Window::Function& rows_of, const plan::Indices& launch) {
    const Index middle = launch.range.first + launch.range.size() / launch.granule / 2 * launch.granule;
    for (const Rows rows : rows_of(middle, middle + launch.granule))
        hash.add(rows.first, rows.last);
}

} // namespace

CheckRecord* CheckSchedule::count(const Call& call) {
    const Geometry& geometry = call.geometry;
    const plan::Indices launch = geometry.indices();
    Hash kind;
    Hash place;
    kind.add(geometry.split);
    for (int d = 0; d < geometry.dimensions; ++d)
        place.add(geometry.size[d], geometry.offset[d], geometry.group[d]);
    for (const Use& use : call.uses) {
        kind.add(use.access, use.array.shape().axes());
        for (const Index extent : use.array.shape().extents())
            kind.add(extent);
        for (const Window* window : {&use.reads, &use.writes}) {
            kind.add(window->kind, window->rows, window->radius, window->wraps, window->axis);
            place.add(window->offset);
            if (window->kind == Window::Kind::custom)
                add_answers(place, *window->function, launch);
        }
    }

    if (kinds_.size() == most_kinds && !kinds_.contains(kind.value))
        kinds_.clear();
    Kind& known = kinds_[kind.value];
    const std::size_t number = std::ranges::find(known.places, place.value) - known.places.begin();
    if (number == known.places.size() && number + 1 < known.records.size())
        known.places.push_back(place.value);
    CheckRecord& record = known.records[number];
    return std::has_single_bit(++record.launches) ? &record : nullptr;
}

} // namespace clfleet::kernel
