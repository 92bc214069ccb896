#pragma once

#include "stencil/stepper.hpp"

#include <memory>
#include <optional>

namespace clfleet::stencil {

/// What a Stencil holds: the problem as it has been described so far and, once it has run, the means to run it.
class Engine {
public:
    Engine(Fleet fleet, std::string_view rule, std::string origin);
    ~Engine();

    /// Local, like the next four. See Stencil.
    void add_field(Field field, const AnyArray& array);
    void set_parameter(std::string_view name, ElementType type, const void* value);
    /// Without an axis, for all of them.
    void set_boundary(std::optional<int> axis, Boundary kind);
    [[nodiscard]] int find_field(std::string_view name) const;
    /// The problem, with its rule parsed.
    const Problem& problem();
    [[nodiscard]] const Fleet& fleet() const { return fleet_; }
    /// Parallel to the fields of the problem.
    [[nodiscard]] const std::vector<AnyArray>& arrays() const { return arrays_; }

    /// Uses this schedule in place of the tuner's. In a grid that wraps, a round of several passes must not reach
    /// further than the grid is long. Local.
    void impose(const Schedule& schedule) { imposed_ = schedule; }

    /// See Stencil::run.
    Stepped run(Index steps, const Stepping& options);

private:
    struct Machinery;

    void check_new_name(std::string_view name) const;
    void check_type(std::string_view name, ElementType type) const;
    void invalidate();

    Fleet fleet_;
    Problem problem_;
    bool parsed_ = false;
    std::vector<AnyArray> arrays_;
    Boundary common_boundary_ = Boundary::fixed;
    std::array<std::optional<Boundary>, 3> boundaries_;
    std::optional<Schedule> imposed_;
    std::filesystem::path last_snapshot_folder_;
    std::unique_ptr<Machinery> machinery_;
};

} // namespace clfleet::stencil
