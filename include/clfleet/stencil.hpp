#pragma once

#include <clfleet/fleet.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet {

namespace stencil {
class Engine;
}

/// What a rule finds beyond the ends of an axis.
enum class Boundary : std::uint8_t {
    /// Nothing: cells within the rule's reach of an end never change.
    fixed,
    /// The cells at the other end.
    periodic,
    /// The grid reflected, its last cell included, as in NumPy's `symmetric` padding.
    mirror,
    /// Zeros, in every field.
    zero,
};

/// This rank's rows of the evolving fields after some step, in host memory.
struct Snapshot {
    /// How many steps the fields have had, `first_step` included.
    Index step = 0;
    Rows rows;
    /// In the order of the calls to `Stencil::field` and `Stencil::previous`.
    std::vector<std::span<const std::byte>> fields;

    template <class T>
    [[nodiscard]] std::span<const T> field(std::size_t number = 0) const {
        return {reinterpret_cast<const T*>(fields.at(number).data()), fields[number].size() / sizeof(T)};
    }
};

/// Such as "u-000001000.npy", which sorts by step.
[[nodiscard]] std::filesystem::path snapshot_name(std::string_view field, Index step);

/// Options of Stencil::run. All ranks pass the same numbers and folder.
struct Stepping {
    /// The rule's `step` in the first step. Steps taken in several runs give the bytes that one run gives.
    Index first_step = 0;

    /// Stops early once a step changes no cell by this much. Only the steps that bring the count, `first_step`
    /// included, to a multiple of `check_every` are examined.
    std::optional<double> tolerance;
    Index check_every = 100;

    /// Gets a snapshot whenever the count reaches a multiple of `snapshot_every`. It runs on another thread while the
    /// devices go on, one call at a time, and must not call the fleet. What it throws, `run` throws.
    std::function<void(const Snapshot&)> on_snapshot;
    Index snapshot_every = 0;
    /// If set, each snapshot is also saved in this folder while the devices go on, as a .npy file for each evolving
    /// field, named by `snapshot_name`. A file appears whole or not at all, and all are there when `run` returns.
    std::filesystem::path snapshot_folder;

    /// Told, about ten times a second and at the end, how many of this run's steps this rank has finished. It must make
    /// no collective call, and may be set on some ranks only.
    std::function<void(Index done)> on_progress;
};

/// What Stencil::run did.
struct Stepped {
    Index steps = 0;
    bool converged = false;
    /// The largest change in the last step that was examined; infinite if any cell was NaN or infinite.
    std::optional<double> change;
    /// How this rank's first device ran it, for people: "12 steps a pass, tiles of 128 in registers".
    std::string tuning;
    /// The steps that a checkpoint supplied, which `steps` leaves out.
    Index resumed_from = 0;
};

/// Updates every cell of a 1-D, 2-D or 3-D grid from its neighbours, step after step. See docs/stencils.md.
///
///     Stencil(fleet, "0.25f * (u(-1,0) + u(1,0) + u(0,-1) + u(0,1))").field("u", grid).run(1000);
///
/// All ranks make the same calls; only `run` communicates. Every call throws Error for what it cannot accept.
class Stencil {
public:
    /// `rule` is OpenCL C: an expression or a function body. Errors call it `origin`, such as its file's name.
    Stencil(const Fleet& fleet, std::string_view rule, std::string origin = "rule");
    Stencil(Stencil&&) noexcept;
    Stencil& operator=(Stencil&&) noexcept;
    ~Stencil();

    /// Adds a field that the rule updates. All fields have one shape, and cells of float, double or an integer type.
    Stencil& field(std::string_view name, const AnyArray& array);
    /// Adds a field that the rule only reads.
    Stencil& side_field(std::string_view name, const AnyArray& array);
    /// Adds a field that each step sets to what the field `of` held before it, for rules of second order in time.
    Stencil& previous(std::string_view name, const AnyArray& array, std::string_view of);

    /// Adds or changes a scalar parameter. A new value of the same type needs no rebuild.
    template <class T>
    Stencil& set(std::string_view name, T value) requires std::is_arithmetic_v<T> {
        return set(name, element_type_of<T>(), &value);
    }
    Stencil& set(std::string_view name, ElementType type, const void* value);

    /// For every axis; `fixed` unless set.
    Stencil& boundary(Boundary kind);
    Stencil& boundary(int axis, Boundary kind);

    /// Advances the fields in place. Collective. It may return before the devices finish; reading a field waits.
    /// Each evolving field takes a second array of its size, which the Stencil keeps for the next run.
    /// With no steps, it only checks the rule's text against the fields.
    Stepped run(Index steps, const Stepping& options = {});

    /// For the library's own layers.
    [[nodiscard]] stencil::Engine& engine() const { return *engine_; }

private:
    std::unique_ptr<stencil::Engine> engine_;
};

} // namespace clfleet
