#include "runtime/home.hpp"

#include "runtime/scheduler.hpp"

#include <algorithm>

namespace clfleet::runtime {
namespace {

Task task_over(const Use& use, Interval elements, std::string_view name) {
    const Index row_size = use.array.shape().row_size();
    const Rows rows{elements.first / row_size, (elements.last - 1) / row_size + 1};
    return {.name = name, .indices = {rows}, .uses = {&use, 1}};
}

} // namespace

Interval elements_of(const AnyArray& array, Rows rows) {
    return {rows.first * array.shape().row_size(), rows.last * array.shape().row_size()};
}

std::vector<HomePart> bring_home(const AnyArray& array, Interval elements, Access access, std::string_view name) {
    if (elements.empty())
        return {};
    std::vector<HomePart> parts;
    WorkOf collect([&](const Piece& piece) {
        parts.push_back({&piece.device, piece.device_number, piece.indices,
                         intersect(elements_of(array, piece.indices), elements), piece.slabs[0]});
    });
    const Use use{array, access, own, own};
    fleet_of(array).scheduler().run(task_over(use, elements, name), collect);
    std::ranges::sort(parts, {}, [](const HomePart& part) { return part.rows.first; });
    return parts;
}

std::vector<HomePart> bring_home(const AnyArray& array, Access access, std::string_view name) {
    return bring_home(array, {0, array.size()}, access, name);
}

std::vector<std::pair<Rank, Interval>> all_home_parts(const AnyArray& array, Interval elements) {
    if (elements.empty())
        return {};
    FleetState& fleet = fleet_of(array);
    const Use use = in(array, own);
    std::vector<std::pair<Rank, Interval>> parts;
    for (const plan::Piece& piece : fleet.scheduler().pieces(task_over(use, elements, "an access to elements")))
        parts.emplace_back(fleet.members()[piece.place.device].rank,
                           intersect(elements_of(array, piece.indices), elements));
    return parts;
}

Rows home_rows(const AnyArray& array, Rank rank) {
    FleetState& fleet = fleet_of(array);
    const std::span<const Member> members = fleet.members();
    const auto first_of = [&](Rank each) {
        return static_cast<int>(std::ranges::lower_bound(members, each, {}, &Member::rank) - members.begin());
    };
    return fleet.scheduler().shares().home(array.shape().rows(), first_of(rank), first_of(rank + 1));
}

Interval home_elements(const AnyArray& array, Rank rank) {
    return elements_of(array, home_rows(array, rank));
}

} // namespace clfleet::runtime
