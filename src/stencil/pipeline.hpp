#pragma once

#include "stencil/tiling.hpp"

#include <map>
#include <set>

namespace clfleet::stencil {

/// The values that a work-item of march.cl keeps in registers, and the straight-line code that advances them.
///
/// Level 0 is what memory holds, and level `t` is `t` steps later. In each turn a plane enters level 0, and every level
/// computes one plane, `reach` planes behind the level before it. A value is thus known by its field, level, place in
/// the work-item's block of cells, and age in turns. A place outside the block is fetched from the work-item that owns
/// it, once, at the first age at which the rule reads it.
///
/// Rows go through local memory just before the level that reads them, in two pages by turns. The whole group then
/// waits for them at once. If every such row is at least a turn old, a staggered pipeline instead writes it a turn
/// early and reads it a level early, so that the arithmetic never waits.
class Pipeline {
public:
    Pipeline(const Problem& problem, const Tiling& tiling);

    /// What a turn needs.
    struct Footprint {
        /// 32-bit registers that live from one turn to the next.
        int registers = 0;
        /// Registers that are filled from other work-items.
        int fetched = 0;
        /// Shuffles and accesses to local memory.
        int exchanges = 0;
        /// For each work-item.
        int local_bytes = 0;
        bool can_stagger = false;
    };
    [[nodiscard]] Footprint footprint() const;

    /// The macros STATE and ADVANCE_LEVELS, and for each field `f`, DELAY_f (how many planes late it may be loaded) and
    /// MARGIN_NEEDS_f (whether the tile's margin must load it).
    [[nodiscard]] std::string macros() const;

private:
    struct Place {
        int level, field, y, x;
        auto operator<=>(const Place&) const = default;
    };
    struct Ages {
        int first, last;
    };
    /// One row of a work-item's block, in local memory.
    struct SharedRow {
        int field, y, age;
        auto operator<=>(const SharedRow&) const = default;
    };
    struct Value {
        Place place;
        int age;
    };

    void need(Value value);
    void need_reflections(int level, int y, int x, Tap tap, int axis);
    [[nodiscard]] Value tapped(int level, int y, int x, const Tap& tap) const;
    [[nodiscard]] Place owned(Place place) const;
    [[nodiscard]] bool is_shuffled(Place place) const;
    [[nodiscard]] bool shares_fresh_rows(int level) const;
    [[nodiscard]] int pages() const { return tiling_.staggered ? tiling_.steps : 2; }
    [[nodiscard]] int shared_rows(int field) const;
    [[nodiscard]] int shared_slot(int level, SharedRow row) const;

    [[nodiscard]] static std::string name(Value value);
    [[nodiscard]] std::string read(int level, int y, int x, Tap tap, int axis) const;
    [[nodiscard]] std::string declarations() const;
    [[nodiscard]] std::string shared_block(int level, SharedRow row, const std::string& page,
                                           std::string_view item) const;
    [[nodiscard]] std::string publish(int level) const;
    [[nodiscard]] std::string fetch(int level, bool shuffled) const;
    [[nodiscard]] std::string exchange_before(int level) const;
    [[nodiscard]] std::string begin_level(int level) const;
    [[nodiscard]] std::string update(int level, int y, int x) const;
    [[nodiscard]] std::string advance_levels() const;

    const Problem& problem_;
    Tiling tiling_;
    std::vector<int> delays_;
    std::map<Place, Ages> lives_;
    /// For each level.
    std::vector<std::set<SharedRow>> shared_;
};

/// The OpenCL type in which registers hold a field's cells: small integers are widened, as C widens them anyway.
std::string register_type(ElementType type);

} // namespace clfleet::stencil
