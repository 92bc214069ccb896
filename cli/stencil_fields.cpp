#include "stencil_fields.hpp"

#include <clfleet/files.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::cli {
namespace {

namespace fs = std::filesystem;

/// Whether or not the file exists yet.
bool same_place(const fs::path& a, const fs::path& b) {
    const auto resolved = [](const fs::path& path) {
        std::error_code unreachable;
        const fs::path place = fs::weakly_canonical(fs::absolute(path, unreachable), unreachable);
        return unreachable ? path : place;
    };
    return !a.empty() && !b.empty() && resolved(a) == resolved(b);
}

/// The number that a snapshot's name ends in; 0 if there is none.
Index step_in(const std::string& name) {
    Index step = 0;
    std::from_chars(name.data() + (name.rfind('-') + 1), name.data() + name.size(), step);
    return step;
}

} // namespace

void StencilFields::declare(Options& options) {
    options.positional("IN", u_.input, "The .npy file of the field u, with 1 to 3 axes").required();
    options.positional("OUT", u_.output, "The .npy file to write").required();
    options.value("--field", "NAME=FILE.npy", inputs_, "Another field, which is constant by default");
    options.value("--out", "NAME=FILE.npy", outputs_, "Let that field evolve too, and save it");
    options.value("--previous", "NAME=OF", followers_, "A field that holds the field OF as it was a step before");
}

std::size_t StencilFields::find(const std::string& name) const {
    return std::ranges::find(fields_, name, &Field::name) - fields_.begin();
}

void StencilFields::assign(const std::vector<std::string>& assignments, std::string_view option,
                           std::string Field::*member) {
    for (const std::string& assignment : assignments) {
        const auto [name, value] = split_assignment(assignment, option);
        if (name == u_.name)
            throw UsageError(fmt::format("{} cannot name 'u', which is read from IN and written to OUT", option));
        Field& field = find(name) < fields_.size() ? fields_[find(name)] : fields_.emplace_back(Field{name});
        if (!(field.*member).empty())
            throw UsageError(fmt::format("{} names '{}' twice", option, name));
        field.*member = value;
    }
}

void StencilFields::check(bool checkpointed) {
    if (u_.input.empty() || u_.output.empty())
        throw UsageError("IN and OUT must name files");
    fields_ = {u_};
    assign(inputs_, "--field", &Field::input);
    assign(outputs_, "--out", &Field::output);
    assign(followers_, "--previous", &Field::follows);
    std::stable_partition(fields_.begin(), fields_.end(), [](const Field& field) { return field.follows.empty(); });
    check_sources();
    check_outputs(checkpointed);
}

void StencilFields::check_sources() const {
    for (const auto& [name, input, output, follows] : fields_) {
        if (follows.empty() && input.empty())
            throw UsageError(fmt::format("--out {0}={1} needs first values: add --field {0}=FILE.npy", name, output));
        const std::size_t of = find(follows);
        if (!follows.empty() && (of == fields_.size() || fields_[of].output.empty() || !fields_[of].follows.empty()))
            throw UsageError(
                fmt::format("--previous {}={} must end in a field that the rule updates, such as u", name, follows));
    }
}

void StencilFields::check_outputs(bool checkpointed) const {
    for (const Field& field : fields_) {
        for (const Field& other : fields_) {
            if (&other != &field && same_place(field.output, other.output))
                throw UsageError(
                    fmt::format("'{}' and '{}' would both be saved as '{}'", field.name, other.name, field.output));
            if (checkpointed && !outputs_.empty() && field.output != "-" && same_place(field.output, other.input))
                throw UsageError(
                    fmt::format("'{}' is both an input and one of several outputs, so a job killed between "
                                "those could not resume: save to another file",
                                field.output));
        }
    }
}

void StencilFields::protect_from_snapshots(const Stepping& stepping) const {
    for (const Field& field : fields_) {
        const Index step = step_in(field.input);
        for (const Field& saved : fields_)
            if (step > stepping.first_step && (!saved.output.empty() || !saved.follows.empty()) &&
                same_place(field.input, stepping.snapshot_folder / snapshot_name(saved.name, step)))
                throw UsageError(fmt::format("the input '{}' is among the snapshots that this run replaces: go on "
                                             "from it with --first-step {}, or name another folder",
                                             field.input, step));
    }
}

std::vector<AnyArray> StencilFields::load(const Fleet& fleet, Stencil& stencil) const {
    std::vector<AnyArray> arrays;
    for (const auto& [name, input, output, follows] : fields_) {
        const AnyArray& array = arrays.emplace_back(input.empty() ? arrays[find(follows)].copy() : fleet.load(input));
        if (!follows.empty())
            stencil.previous(name, array, follows);
        else if (!output.empty())
            stencil.field(name, array);
        else
            stencil.side_field(name, array);
        if (!output.empty())
            require_writable(fleet, output, array.size() * array.type().size);
    }
    return arrays;
}

void StencilFields::save(const std::vector<AnyArray>& arrays) const {
    for (std::size_t number = 0; number < fields_.size(); ++number)
        if (!fields_[number].output.empty())
            arrays[number].save(fields_[number].output);
}

} // namespace clfleet::cli
