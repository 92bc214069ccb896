#pragma once

#include "stencil/problem.hpp"

#include <fmt/core.h>

#include <random>

namespace clfleet::test {

using stencil::Offset;

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}
    /// From `low` to `high`, both included; the same with every standard library.
    int roll(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }

private:
    std::mt19937 engine_;
};

/// A random rule, as text for the engine and as a plain loop to check it against.
/// Fields are a, maybe b, maybe p (which follows a) and maybe the side field s. Offsets are in the array's axis order.
template <class T>
class RandomProblem {
public:
    using Grids = std::vector<std::vector<T>>;

    RandomProblem(Dice& dice, int axes, int reach) : axes_(axes), updated_(dice.roll(1, 2)) {
        names_ = updated_ == 1 ? "a" : "ab";
        names_ += dice.roll(0, 2) == 0 ? "p" : "";
        names_ += dice.roll(0, 1) == 0 ? "s" : "";
        for (int axis = 0; axis < axes; ++axis)
            boundaries_[axis] = static_cast<Boundary>(dice.roll(0, 3));
        const bool star = dice.roll(0, 1) == 0;
        for (int field = 0; field < updated_; ++field)
            for (int count = dice.roll(3, 5); count > 0; --count) {
                Term term{field, dice.roll(0, field_count() - 1)};
                const int only = dice.roll(0, axes - 1);
                for (int axis = 0; axis < axes; ++axis) {
                    term.offset[axis] = star && axis != only ? 0 : dice.roll(-reach, reach);
                    reach_[axis] = std::max(reach_[axis], std::abs(term.offset[axis]));
                }
                term.weight = dice.roll(1, 3);
                terms_.push_back(term);
            }
    }

    [[nodiscard]] int field_count() const { return static_cast<int>(names_.size()); }

    [[nodiscard]] std::string text() const {
        std::string place = "(int)step";
        for (int axis = 0; axis < axes_; ++axis)
            place += " + " + std::to_string(axis + 2) + " * coord(" + std::to_string(axis) + ")";
        const std::string type = element_type_of<Sum>().name();
        std::string text = "const " + type + " place = (" + place + " + extent(0)) & 7;\n";
        for (int field = 0; field < updated_; ++field) {
            std::string sum = "place";
            for (const Term& term : terms_)
                if (term.target == field)
                    sum += fmt::format(" + {} * ({}){}", term.weight, type, reference(term));
            text += fmt::format("next.{0} = ({1}) * gain - ({2}){0} * a * gain;\n", names_[field], sum, type);
        }
        return text;
    }

    [[nodiscard]] Stencil stencil(const Fleet& fleet, const std::vector<Array<T>>& arrays) const {
        Stencil made(fleet, text());
        for (int field = 0; field < field_count(); ++field) {
            const std::string name(1, names_[field]);
            if (name == "p")
                made.previous(name, arrays[field], "a");
            else if (name == "s")
                made.side_field(name, arrays[field]);
            else
                made.field(name, arrays[field]);
        }
        for (int axis = 0; axis < axes_; ++axis)
            made.boundary(axis, boundaries_[axis]);
        made.set("gain", gain);
        return made;
    }

    [[nodiscard]] Grids step(const Grids& old, const Shape& shape, Index number) const {
        Grids next = old;
        if (names_.find('p') != std::string::npos)
            next[names_.find('p')] = old[0];
        for (Index cell = 0; cell < shape.size(); ++cell) {
            std::array<Index, 3> at{};
            Index place = number + shape[0];
            bool frozen = false;
            for (int axis = 0; axis < axes_; ++axis) {
                at[axis] = cell / shape.stride(axis) % shape[axis];
                place += (axis + 2) * at[axis];
                const Index from_edge = std::min(at[axis], shape[axis] - 1 - at[axis]);
                frozen = frozen || (boundaries_[axis] == Boundary::fixed && from_edge < reach_[axis]);
            }
            for (int field = 0; field < updated_ && !frozen; ++field) {
                auto sum = static_cast<Sum>(place & 7);
                for (const Term& term : terms_)
                    if (term.target == field)
                        sum +=
                            static_cast<Sum>(term.weight) * static_cast<Sum>(read(old[term.source], shape, at, term));
                next[field][cell] =
                    static_cast<T>(sum * gain - static_cast<Sum>(old[field][cell]) * old[0][cell] * gain);
            }
        }
        return next;
    }

private:
    /// Whole numbers wrap round, so they never forget a wrong cell.
    using Sum = std::conditional_t<std::is_floating_point_v<T>, T,
                                   std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>;
    static constexpr Sum gain = static_cast<Sum>(std::is_floating_point_v<T> ? 0.07 : 3);

    struct Term {
        int target;
        int source;
        Offset offset{};
        int weight = 1;
    };

    [[nodiscard]] std::string reference(const Term& term) const {
        std::string text(1, names_[term.source]);
        for (int axis = 0; axis < axes_; ++axis)
            text += (axis == 0 ? "(" : ", ") + std::to_string(term.offset[axis]);
        return text + ")";
    }

    [[nodiscard]] T read(const std::vector<T>& grid, const Shape& shape, std::array<Index, 3> at,
                         const Term& term) const {
        Index cell = 0;
        for (int axis = 0; axis < axes_; ++axis) {
            const Index n = shape[axis];
            Index i = at[axis] + term.offset[axis];
            while (i < 0 || i >= n) {
                if (boundaries_[axis] == Boundary::zero)
                    return 0;
                if (boundaries_[axis] == Boundary::periodic)
                    i += i < 0 ? n : -n;
                else
                    i = i < 0 ? -1 - i : 2 * n - 1 - i;
            }
            cell = cell * n + i;
        }
        return grid[cell];
    }

    int axes_;
    int updated_;
    std::string names_;
    std::array<Boundary, 3> boundaries_{};
    Offset reach_{};
    std::vector<Term> terms_;
};

} // namespace clfleet::test
