#include "stencil/engine.hpp"

#include "runtime/fleet_state.hpp"
#include "stencil/change.hpp"
#include "stencil/progress.hpp"
#include "stencil/rule.hpp"
#include "stencil/snapshots.hpp"
#include "stencil/tuner.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace clfleet::stencil {
namespace {

/// Devices limit the bytes of a kernel's arguments.
constexpr int most_fields = 12;
constexpr std::size_t most_parameters = 64;

void check_options(Index steps, const Stepping& options) {
    if (steps < 0 || options.first_step < 0 || steps > std::numeric_limits<Index>::max() / 2 - options.first_step)
        throw Error(fmt::format("a stencil cannot take {} steps from step {}", steps, options.first_step));
    if (options.tolerance && !(*options.tolerance > 0 && options.check_every > 0))
        throw Error(fmt::format("a stencil's tolerance and check_every must be above 0, not {} and {}",
                                *options.tolerance, options.check_every));
    if (options.snapshot_every < (options.on_snapshot || !options.snapshot_folder.empty() ? 1 : 0))
        throw Error(fmt::format("a stencil's snapshot_every must be above 0, not {}", options.snapshot_every));
}

/// The steps from `count` to the next multiple of `interval`; endless if that is 0.
Index steps_to_multiple(Index count, Index interval) {
    return interval > 0 ? interval - count % interval : std::numeric_limits<Index>::max();
}

/// Neighbouring ranks both compute the cells of a deep halo, so they must agree on the parameters' values too.
std::uint64_t identify_with_values(const Problem& problem) {
    std::uint64_t hash = identify(problem);
    for (const Parameter& parameter : problem.parameters)
        hash = XXH3_64bits_withSeed(parameter.value.data(), parameter.type.size, hash);
    return hash;
}

std::string describe(const Schedule& schedule) {
    const Tiling& tiling = schedule.tilings.front();
    if (schedule.round_steps <= tiling.steps)
        return tiling.text();
    return fmt::format("{}, halos every {} steps", tiling.text(), schedule.round_steps);
}

} // namespace

struct Engine::Machinery {
    Machinery(const Fleet& fleet, const Problem& problem, const std::vector<AnyArray>& arrays)
        : stepper(fleet, problem, arrays), tuner(fleet, problem, stepper) {}

    Stepper stepper;
    Tuner tuner;
};

Engine::Engine(Fleet fleet, std::string_view rule, std::string origin) : fleet_(std::move(fleet)) {
    problem_.text = tidy_rule(rule, origin);
    problem_.origin = std::move(origin);
}

Engine::~Engine() = default;

void Engine::invalidate() {
    machinery_.reset();
    parsed_ = false;
}

int Engine::find_field(std::string_view name) const {
    return problem_.find_field(name);
}

void Engine::check_new_name(std::string_view name) const {
    check_name(name);
    const auto named = [&](const Parameter& parameter) { return parameter.name == name; };
    if (find_field(name) >= 0 || std::any_of(problem_.parameters.begin(), problem_.parameters.end(), named))
        throw Error(fmt::format("the stencil already has a field or a parameter called '{}'", name));
}

void Engine::check_type(std::string_view name, ElementType type) const {
    const bool real = type == element_type_of<float>() || type == element_type_of<double>();
    const bool whole = type.kind == NumberKind::signed_integer || type.kind == NumberKind::unsigned_integer;
    if (!real && !(whole && type.lanes == 1))
        throw Error(
            fmt::format("'{}' is of type {}, but a stencil takes only float, double and integers", name, type.name()));
    for (const auto& device : fleet_.state()->devices())
        if (type == element_type_of<double>() && !device->info().has_double)
            throw Error(fmt::format("'{}' is a double, which {} lacks: use float", name, device->where()));
}

void Engine::add_field(Field field, const AnyArray& array) {
    check_new_name(field.name);
    check_type(field.name, field.type);
    const auto refuse = [&](std::string_view reason) {
        return Error(fmt::format("cannot add the field '{}' to the stencil: {}", field.name, reason));
    };
    if (problem_.field_count() == most_fields)
        throw refuse(fmt::format("it has {} already, which is the most", most_fields));
    if (&runtime::fleet_of(array) != fleet_.state().get())
        throw refuse("the array belongs to another fleet");
    if (array.shape().axes() < 1 || array.shape().axes() > 3)
        throw refuse(fmt::format("its shape is {}, but grids have 1 to 3 axes", array.shape().text()));
    for (int number = 0; number < problem_.field_count(); ++number) {
        const Field& other = problem_.fields[number];
        if (array.shape() != arrays_[number].shape())
            throw refuse(fmt::format("its shape is {}, but that of '{}' is {}", array.shape().text(), other.name,
                                     arrays_[number].shape().text()));
        if (&array.state() == &arrays_[number].state() && (field.evolves() || other.evolves()))
            throw refuse(fmt::format("'{}' is the same array; pass a copy()", other.name));
        if (field.follows == number && (other.role != Role::updated || other.type != field.type))
            throw refuse(fmt::format("'{}' is not an updated field of type {}", other.name, field.type.name()));
        if (field.follows >= 0 && field.follows == other.follows)
            throw refuse(fmt::format("'{}' follows the same field", other.name));
    }
    invalidate();
    problem_.fields.push_back(std::move(field));
    arrays_.push_back(array);
}

void Engine::set_parameter(std::string_view name, ElementType type, const void* value) {
    check_type(name, type);
    std::vector<Parameter>& parameters = problem_.parameters;
    auto parameter =
        std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& p) { return p.name == name; });
    if (parameter == parameters.end()) {
        check_new_name(name);
        if (parameters.size() == most_parameters)
            throw Error(fmt::format("cannot add '{}': a stencil has at most {} parameters", name, most_parameters));
        parameter = parameters.insert(parameter, {std::string(name)});
    }
    if (parameter->type != type)
        invalidate();
    parameter->type = type;
    std::memcpy(parameter->value.data(), value, type.size);
}

void Engine::set_boundary(std::optional<int> axis, Boundary kind) {
    if (axis && (*axis < 0 || *axis > 2))
        throw Error(fmt::format("cannot set the boundary of axis {}: a grid's axes are 0, 1 and 2", *axis));
    invalidate();
    if (axis) {
        boundaries_[*axis] = kind;
    } else {
        boundaries_ = {};
        common_boundary_ = kind;
    }
}

const Problem& Engine::problem() {
    if (parsed_)
        return problem_;
    if (problem_.cell_bytes(true) == 0)
        throw Error("the stencil has no field to update: add one with field()");
    const Shape& shape = arrays_.front().shape();
    problem_.axes = shape.axes();
    for (int axis = 0; axis < shape.axes(); ++axis) {
        problem_.extent[axis_of(axis, shape.axes())] = shape[axis];
        problem_.boundary[axis_of(axis, shape.axes())] = boundaries_[axis].value_or(common_boundary_);
    }
    for (int axis = shape.axes(); axis < std::ssize(boundaries_); ++axis)
        if (boundaries_[axis])
            throw Error(
                fmt::format("a boundary is set for axis {}, which a grid of shape {} lacks", axis, shape.text()));
    problem_.rule = parse_rule(problem_);
    parsed_ = true;
    return problem_;
}

Stepped Engine::run(Index steps, const Stepping& options) {
    check_options(steps, options);
    runtime::FleetState& fleet = *fleet_.state();
    Progress progress(*fleet.devices().front(), problem().cells(), options.on_progress);
    fleet.channel().note_call("Stencil::run", identify_with_values(problem_) + steps * 31 + options.first_step);
    if (steps == 0 || problem_.cells() == 0) {
        progress.add(steps);
        progress.finish();
        return {.steps = steps};
    }
    if (!machinery_)
        machinery_ = std::make_unique<Machinery>(fleet_, problem_, arrays_);
    Stepper& stepper = machinery_->stepper;
    stepper.begin(options.first_step);
    if (imposed_)
        fleet.together([&] { stepper.follow(*imposed_); });
    else
        machinery_->tuner.begin(steps);

    Stepped result;
    if (std::exchange(last_snapshot_folder_, options.snapshot_folder) != options.snapshot_folder && fleet_.rank() == 0)
        remove_partial_snapshots(problem_, options.snapshot_folder);
    SnapshotTaker snapshots(fleet_, problem_, options);
    const Tuner::Advance advance = [&](Index count) {
        for (const Index end = result.steps + count; result.steps < end;) {
            const Index taken = stepper.take_rounds(end - result.steps);
            result.steps += taken;
            progress.add(taken);
            snapshots.tend(stepper.next_step());
        }
    };
    while (result.steps < steps && !result.converged) {
        const Index to_check = steps_to_multiple(stepper.next_step(), options.tolerance ? options.check_every : 0);
        const Index to_snapshot = steps_to_multiple(stepper.next_step(), options.snapshot_every);
        const Index stage = std::min({steps - result.steps, to_check, to_snapshot});
        // A step whose change is measured is a round of its own.
        const Index unexamined = stage == to_check ? stage - 1 : stage;
        const Index certain = options.tolerance ? result.steps + stage : steps;
        advance(unexamined - (imposed_ ? 0 : machinery_->tuner.explore(unexamined, certain, advance)));
        if (stage == to_check) {
            advance(1);
            result.change = largest_change(fleet, problem_, stepper);
            result.converged = *result.change < *options.tolerance;
        }
        if (stage == to_snapshot)
            snapshots.take(stepper);
    }
    progress.finish();
    if (options.snapshot_every > 0)
        snapshots.finish();
    result.tuning = describe(stepper.schedule());
    return result;
}

} // namespace clfleet::stencil
