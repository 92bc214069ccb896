#pragma once

#include "plan/arithmetic.hpp"

#include <clfleet/stencil.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace clfleet::stencil {

/// Every grid is seen as planes (Z) of rows (Y) of cells (X). A 2-D grid has one row in each plane, so that kernels
/// always march along Z; a 1-D grid is a single row.
enum Axis : std::uint8_t { Z, Y, X };
inline constexpr std::array every_axis{Z, Y, X};

/// The Axis of an array's axis.
constexpr Axis axis_of(int array_axis, int axes) {
    return array_axis == axes - 1 ? X : static_cast<Axis>(array_axis);
}

using Offset = std::array<int, 3>;

enum class Role : std::uint8_t { updated, previous, side };

struct Field {
    std::string name;
    ElementType type;
    Role role = Role::updated;
    /// For Role::previous, the field that it follows.
    int follows = -1;

    [[nodiscard]] bool evolves() const { return role != Role::side; }
};

struct Parameter {
    std::string name;
    ElementType type;
    std::array<std::byte, 8> value{};
};

/// One cell that the rule reads, relative to the cell that it updates.
struct Tap {
    int field = 0;
    Offset offset{};

    bool operator==(const Tap&) const = default;
};

/// A rule with its references to fields resolved.
struct Rule {
    enum class Form : std::uint8_t { expression, returns, assigns };

    Form form = Form::expression;
    /// The user's text, line for line and column for column, with tap `n` spelled `_n`.
    std::string code;
    /// The centre of every evolving field is among them.
    std::vector<Tap> taps;
    Offset reach{};
    /// The names that the text #defines.
    std::vector<std::string> macros;
    /// A rough count of machine instructions.
    int cost = 0;
    /// Whether it uses a name whose result for a small integer differs from that for the same value as an int.
    bool sees_widths = false;

    /// Whether the rule reads the field anywhere but at the centre.
    [[nodiscard]] bool spreads(int field) const {
        return std::any_of(taps.begin(), taps.end(),
                           [&](const Tap& tap) { return tap.field == field && tap != Tap{field}; });
    }
    /// The number of the tap at the centre of `field`, or that of the taps if there is none.
    [[nodiscard]] std::size_t centre(int field) const {
        std::size_t number = 0;
        while (number < taps.size() && taps[number] != Tap{field})
            ++number;
        return number;
    }
};

/// All that a kernel depends on, and the parameters' present values.
struct Problem {
    std::string text;
    std::string origin;
    int axes = 0;
    std::array<Index, 3> extent{1, 1, 1};
    std::array<Boundary, 3> boundary{};
    std::vector<Field> fields;
    std::vector<Parameter> parameters;
    Rule rule;

    /// The axis along which devices share the grid; an index of it is a slice.
    [[nodiscard]] Axis cut() const { return axis_of(0, axes); }
    [[nodiscard]] Index slices() const { return extent[cut()]; }
    [[nodiscard]] Index slice_size() const { return axes == 1 ? 1 : extent[Y] * extent[X]; }
    [[nodiscard]] Index cells() const { return slices() * slice_size(); }
    /// How many slices further `steps` steps read.
    [[nodiscard]] Index halo(Index steps) const { return steps * rule.reach[cut()]; }
    [[nodiscard]] bool wraps() const { return boundary[cut()] == Boundary::periodic; }
    [[nodiscard]] int field_count() const { return static_cast<int>(fields.size()); }
    [[nodiscard]] int widest_cell() const {
        int bytes = 1;
        for (const Field& field : fields)
            bytes = std::max(bytes, static_cast<int>(field.type.size));
        return bytes;
    }
    /// -1 if there is none.
    [[nodiscard]] int find_field(std::string_view name) const {
        for (int field = 0; field < field_count(); ++field)
            if (fields[field].name == name)
                return field;
        return -1;
    }
    /// Bytes for each cell of the fields that evolve, or of the others.
    [[nodiscard]] Index cell_bytes(bool evolving) const {
        Index bytes = 0;
        for (const Field& field : fields)
            bytes += field.evolves() == evolving ? static_cast<Index>(field.type.size) : 0;
        return bytes;
    }
};

} // namespace clfleet::stencil
