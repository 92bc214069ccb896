#include "stencil/pipeline.hpp"

#include "stencil/rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace clfleet::stencil {
namespace {

int floor_divide(int value, int divisor) {
    return (value + longest_reach * divisor) / divisor - longest_reach;
}

int register_bytes(ElementType type) {
    return std::max(static_cast<int>(type.size), 4);
}

/// A cell in a mirror image of the grid applies the mirror image of the rule, so it stays its original's twin.
bool reflects(const Problem& problem, const Tap& tap, int axis) {
    return problem.boundary[axis] == Boundary::mirror && tap.offset[axis] != 0;
}

Tap reflected(Tap tap, int axis) {
    tap.offset[axis] = -tap.offset[axis];
    return tap;
}

} // namespace

std::string register_type(ElementType type) {
    return type.size < 4 ? "int" : type.name();
}

Pipeline::Pipeline(const Problem& problem, const Tiling& tiling)
    : problem_(problem), tiling_(tiling), delays_(problem.fields.size(), problem.rule.reach[Z]), shared_(tiling.steps) {
    for (const Tap& tap : problem.rule.taps) {
        const int lead = reflects(problem, tap, Z) ? std::abs(tap.offset[Z]) : tap.offset[Z];
        delays_[tap.field] = std::min(delays_[tap.field], problem.rule.reach[Z] - lead);
    }
    for (int level = 1; level <= tiling.steps; ++level)
        for (int y = 0; y < tiling.cells_y; ++y)
            for (int x = 0; x < tiling.cells_x; ++x)
                for (const Tap& tap : problem.rule.taps)
                    need_reflections(level, y, x, tap, 0);
    for (const auto& [place, ages] : lives_) {
        if (place == owned(place))
            continue;
        need({owned(place), ages.first});
        if (!is_shuffled(place))
            shared_[place.level].insert({place.field, owned(place).y, ages.first});
    }
}

void Pipeline::need(Value value) {
    const int first = value.place == owned(value.place) ? 0 : value.age;
    Ages& ages = lives_.try_emplace(value.place, Ages{first, value.age}).first->second;
    ages = {std::min(ages.first, first), std::max(ages.last, value.age)};
}

void Pipeline::need_reflections(int level, int y, int x, Tap tap, int axis) {
    if (axis > X)
        return need(tapped(level, y, x, tap));
    need_reflections(level, y, x, tap, axis + 1);
    if (reflects(problem_, tap, axis))
        need_reflections(level, y, x, reflected(tap, axis), axis + 1);
}

Pipeline::Value Pipeline::tapped(int level, int y, int x, const Tap& tap) const {
    const int source = problem_.fields[tap.field].evolves() ? level - 1 : 0;
    const int age = (level - source) * problem_.rule.reach[Z] - tap.offset[Z] - (source == 0 ? delays_[tap.field] : 0);
    return {{source, tap.field, y + tap.offset[Y], x + tap.offset[X]}, age};
}

/// What the work-item that owns the place calls it.
Pipeline::Place Pipeline::owned(Place place) const {
    place.y -= floor_divide(place.y, tiling_.cells_y) * tiling_.cells_y;
    place.x -= floor_divide(place.x, tiling_.cells_x) * tiling_.cells_x;
    return place;
}

bool Pipeline::is_shuffled(Place place) const {
    return tiling_.form == Form::shuffles && place.y == owned(place).y;
}

int Pipeline::shared_rows(int field) const {
    int most = 0;
    for (int level = 0; level < tiling_.steps; ++level)
        most = std::max(most, shared_slot(level, {field + 1, 0, 0}) - shared_slot(level, {field, 0, 0}));
    return most;
}

int Pipeline::shared_slot(int level, SharedRow row) const {
    return static_cast<int>(std::distance(shared_[level].begin(), shared_[level].lower_bound(row)));
}

Pipeline::Footprint Pipeline::footprint() const {
    Footprint sum{.can_stagger =
                      tiling_.steps > 1 && !shared_[0].empty() && !shares_fresh_rows(0) && !shares_fresh_rows(1)};
    for (const auto& [place, ages] : lives_) {
        const int words = register_bytes(problem_.fields[place.field].type) / 4;
        sum.registers += (ages.last - ages.first) * words;
        sum.fetched += place != owned(place) ? words : 0;
        sum.exchanges += place != owned(place) && is_shuffled(place) ? words : 0;
    }
    for (const std::set<SharedRow>& rows : shared_)
        for (const SharedRow& row : rows)
            sum.exchanges +=
                2 * static_cast<int>(divide_up(tiling_.cells_x * register_bytes(problem_.fields[row.field].type), 16));
    for (int field = 0; field < problem_.field_count(); ++field) {
        const int rows = pages() * shared_rows(field) +
                         (stages_results(problem_, tiling_) && problem_.fields[field].evolves() ? 1 : 0);
        sum.local_bytes += rows * tiling_.cells_x * register_bytes(problem_.fields[field].type);
    }
    return sum;
}

std::string Pipeline::name(Value value) {
    const Place& place = value.place;
    return fmt::format("f{}t{}y{}x{}a{}", place.field, place.level, place.y + longest_reach, place.x + longest_reach,
                       value.age);
}

std::string Pipeline::read(int level, int y, int x, Tap tap, int axis) const {
    if (axis > X)
        return name(tapped(level, y, x, tap));
    if (!reflects(problem_, tap, axis))
        return read(level, y, x, tap, axis + 1);
    return fmt::format(
        "(FLIPPED_{}({}) ? {} : {})", "ZYX" [axis], Offset { level, y, x }[axis],
        read(level, y, x, reflected(tap, axis), axis + 1), read(level, y, x, tap, axis + 1));
}

std::string Pipeline::declarations() const {
    std::string code;
    for (const auto& [place, ages] : lives_)
        for (int age = ages.first; age <= ages.last; ++age)
            code += fmt::format("value{} {} = 0;\n", place.field, name({place, age}));
    for (int field = 0; field < problem_.field_count(); ++field)
        if (shared_rows(field) > 0)
            code += fmt::format(
                "local block{0} shared{0}[{1} * ITEMS];\nEACH(row, {1}) shared{0}[row * ITEMS + item] = 0;\n", field,
                pages() * shared_rows(field));
    return code;
}

/// A work-item's row in local memory. The array is flat because PoCL 5 misplaces the elements of a nested one.
std::string Pipeline::shared_block(int level, SharedRow row, const std::string& page, std::string_view item) const {
    return fmt::format("shared{}[(({}) * {} + {}) * ITEMS + {}]", row.field,
                       tiling_.staggered ? std::to_string(level) : page, shared_rows(row.field),
                       shared_slot(level, row) - shared_slot(level, {row.field, 0, 0}), item);
}

std::string Pipeline::publish(int level) const {
    std::string code;
    for (const SharedRow& row : shared_[level]) {
        const int age = tiling_.staggered ? row.age - 1 : row.age;
        std::string cells;
        for (int x = 0; x < tiling_.cells_x; ++x) {
            const auto life = lives_.find({level, row.field, row.y, x});
            const bool held = life != lives_.end() && life->second.last >= age;
            cells += (x > 0 ? ", " : "") + (held ? name({life->first, age}) : "0");
        }
        code += fmt::format("{} = (block{})({});\n", shared_block(level, row, "page ^ 1", "item"), row.field, cells);
    }
    return code;
}

std::string Pipeline::fetch(int level, bool shuffled) const {
    std::string code;
    for (const auto& [place, ages] : lives_) {
        const Place owner = owned(place);
        if (place.level != level || place == owner || is_shuffled(place) != shuffled)
            continue;
        const int lanes_away = floor_divide(place.x, tiling_.cells_x);
        const ElementType type = problem_.fields[place.field].type;
        code += name({place, ages.first});
        if (shuffled)
            code += fmt::format(" = as_{}(shuffle{}(as_{}({}), {}));\n", register_type(type), 8 * register_bytes(type),
                                type.size == 8 ? "uint2" : "uint", name({owner, ages.first}), lanes_away);
        else
            code += fmt::format(
                " = {}{};\n",
                shared_block(level, {place.field, owner.y, ages.first}, "page",
                             fmt::format("NEIGHBOUR({}, {})", floor_divide(place.y, tiling_.cells_y), lanes_away)),
                tiling_.cells_x > 1 ? fmt::format(".s{:x}", owner.x) : "");
    }
    return code;
}

bool Pipeline::shares_fresh_rows(int level) const {
    return std::any_of(shared_[level].begin(), shared_[level].end(), [](const SharedRow& row) { return row.age == 0; });
}

/// The traffic through local memory before a level is computed from the one below it.
std::string Pipeline::exchange_before(int level) const {
    const std::string barrier = "barrier(CLK_LOCAL_MEM_FENCE);\n";
    const bool last = level == tiling_.steps;
    if (tiling_.staggered)
        return barrier + (level == 1 ? fetch(0, false) : publish(level - 1)) + (level == 2 ? publish(0) : "") +
               (last ? "" : fetch(level, false));
    if (shared_[level - 1].empty())
        return "";
    return publish(level - 1) + barrier + "page ^= 1;\n" + fetch(level - 1, false);
}

/// Every level reads the same side values. Left to itself, the compiler would also carry along all that the rule
/// derives from them, in registers that are better spent on more levels.
std::string Pipeline::begin_level(int level) const {
    std::set<std::string> statements;
    for (const Tap& tap : problem_.rule.taps) {
        const Field& field = problem_.fields[tap.field];
        for (int cell = 0; !field.evolves() && field.type.size <= 4 && cell < tiling_.cells_y * tiling_.cells_x; ++cell)
            statements.insert(fmt::format("{0} = as_{1}(opaque(as_uint({0})));\n",
                                          name(tapped(level, cell / tiling_.cells_x, cell % tiling_.cells_x, tap)),
                                          register_type(field.type)));
    }
    return std::accumulate(statements.begin(), statements.end(), fmt::format("BEGIN_LEVEL({})\n", level));
}

std::string Pipeline::update(int level, int y, int x) const {
    std::string taps;
    for (const Tap& tap : problem_.rule.taps)
        taps += ", " + read(level, y, x, tap, 0);
    std::string code = fmt::format("{{ EVOLVING(DECLARE_NEXT) _rule(CELL({}, {}, {}){});\n", level, y, x, taps);
    for (int field = 0; field < problem_.field_count(); ++field) {
        if (!problem_.fields[field].evolves())
            continue;
        const std::string result =
            level == tiling_.steps ? fmt::format("result{}[{}][{}]", field, y, x) : name({{level, field, y, x}, 0});
        const std::string kept = problem_.fields[field].role == Role::previous ? fmt::format("IDLE({})", level)
                                                                               : fmt::format("KEPT({}, {})", y, x);
        code += fmt::format("{} = {} ? {} : next{};\n", result, kept, name(tapped(level, y, x, {field})), field);
    }
    return code + "}\n";
}

std::string Pipeline::advance_levels() const {
    std::string code;
    for (const auto& [place, ages] : lives_)
        if (place.level == 0 && place == owned(place))
            code += fmt::format("{} = ARRIVED({}, {}, {});\n", name({place, 0}), place.field, place.y, place.x);
    for (int level = 1; level <= tiling_.steps; ++level) {
        code += exchange_before(level) + fetch(level - 1, true) + begin_level(level);
        for (int y = 0; y < tiling_.cells_y; ++y)
            for (int x = 0; x < tiling_.cells_x; ++x)
                code += update(level, y, x);
    }
    for (const auto& [place, ages] : lives_)
        for (int age = ages.last; age > ages.first; --age)
            code += fmt::format("{} = {};\n", name({place, age}), name({place, age - 1}));
    return code;
}

std::string Pipeline::macros() const {
    std::string code;
    for (int field = 0; field < problem_.field_count(); ++field)
        code += fmt::format("#define DELAY_{0} {1}\n#define MARGIN_NEEDS_{0} {2:d}\n", field, delays_[field],
                            problem_.rule.spreads(field) || tiling_.steps > 1);
    for (const std::string& definition : {"STATE " + declarations(), "ADVANCE_LEVELS " + advance_levels()}) {
        code += "#define ";
        for (const char c : definition)
            code += c == '\n' ? std::string_view(" \\\n") : std::string_view(&c, 1);
        code += "\n";
    }
    return code;
}

} // namespace clfleet::stencil
