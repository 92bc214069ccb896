// A Stencil as a SteppedJob.
#include "stencil/engine.hpp"

#include <clfleet/checkpoint.hpp>

#include <fmt/format.h>

namespace clfleet {
namespace {

std::string role_of(const stencil::Field& field, const stencil::Problem& problem) {
    if (field.role == stencil::Role::previous)
        return "previous " + problem.fields[field.follows].name;
    return field.evolves() ? "updated" : "constant";
}

/// The names and values here are part of the format: with others, older checkpoints would be of another job.
SteppedJob describe(stencil::Engine& engine, const Stepping& options) {
    constexpr std::array boundaries{"fixed", "periodic", "mirror", "zero"};
    const stencil::Problem& problem = engine.problem();
    SteppedJob job{.settings = {{"rule", problem.text}, {"first step", std::to_string(options.first_step)}}};
    for (int axis = 0; axis < problem.axes; ++axis) {
        const Boundary kind = problem.boundary[stencil::axis_of(axis, problem.axes)];
        job.settings.emplace_back(fmt::format("boundary {}", axis), boundaries.at(static_cast<std::size_t>(kind)));
    }
    for (const auto& [name, type, value] : problem.parameters)
        job.settings.emplace_back("parameter " + name, fmt::format("{} with the bytes {:02x}", type.name(),
                                                                   fmt::join(std::span(value).first(type.size), " ")));
    for (std::size_t number = 0; const stencil::Field& field : problem.fields) {
        job.settings.emplace_back("field " + field.name, role_of(field, problem));
        (field.evolves() ? job.state : job.inputs).push_back(engine.arrays()[number++]);
    }
    if (options.tolerance)
        job.settings.emplace_back("tolerance", fmt::format("{} every {}", *options.tolerance, options.check_every));
    return job;
}

} // namespace

Stepped run_with_checkpoints(Stencil& stencil, Index steps, const Checkpointing& saving, const Stepping& options) {
    SteppedJob job = describe(stencil.engine(), options);
    job.advance = [&](Index done, Index count) {
        Stepping leg = options;
        leg.first_step += done;
        if (options.on_progress)
            leg.on_progress = [&](Index more) { options.on_progress(done + more); };
        return stencil.run(count, leg);
    };
    return run_with_checkpoints(stencil.engine().fleet(), job, steps, saving);
}

} // namespace clfleet
