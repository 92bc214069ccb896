#include "command.hpp"
#include "stencil_fields.hpp"
#include "stepping.hpp"

#include <clfleet/files.hpp>

#include <fmt/core.h>

#include <map>
#include <utility>

namespace clfleet::cli {
namespace {

/// One kind for all axes, or one for each.
std::vector<Boundary> boundaries_named(const std::string& list) {
    static const std::map<std::string, Boundary> kinds{{"fixed", Boundary::fixed},
                                                       {"periodic", Boundary::periodic},
                                                       {"mirror", Boundary::mirror},
                                                       {"zero", Boundary::zero}};
    std::vector<Boundary> boundaries;
    for (const std::string_view name : split(list, ',')) {
        const auto kind = kinds.find(lower_case(name));
        if (kind == kinds.end())
            throw UsageError(fmt::format("--boundary must be fixed, periodic, mirror or zero, not '{}'", name));
        boundaries.push_back(kind->second);
    }
    return boundaries;
}

void set_boundaries(Stencil& stencil, const std::vector<Boundary>& kinds, const Shape& grid) {
    if (kinds.size() > 1 && std::ssize(kinds) != grid.axes())
        throw Error(fmt::format("--boundary names {} kinds for a grid of shape {}: give one, or one for each axis",
                                kinds.size(), grid.text()));
    for (int axis = 0; axis < grid.axes(); ++axis)
        stencil.boundary(axis, kinds[axis % kinds.size()]);
}

std::string read_rule(const InputFile& file) {
    constexpr std::size_t longest = std::size_t{1} << 20;
    std::string text(file.length_up_to(longest + 1), '\0');
    if (text.size() > longest)
        throw Error(fmt::format("the rule in {} is over the limit of 1 MiB", file.name()));
    if (text.empty())
        throw Error(fmt::format("the rule in {} is empty", file.name()));
    file.read(0, std::as_writable_bytes(std::span(text)));
    return text;
}

/// A parameter has the precision of real cells. Beside integer cells it is an integer if it is written as one.
void set_parameter(Stencil& stencil, const std::string& assignment, ElementType cell) {
    const auto [name, value] = split_assignment(assignment, "--set");
    if (cell == element_type_of<double>())
        stencil.set(name, parse_number<double>(value, name));
    else if (cell.kind == NumberKind::real || value.find_first_not_of("+-0123456789") != std::string::npos)
        stencil.set(name, parse_number<float>(value, name));
    else if (const auto whole = parse_number<std::int64_t>(value, name); std::in_range<std::int32_t>(whole))
        stencil.set(name, static_cast<std::int32_t>(whole));
    else
        stencil.set(name, whole);
}

class StencilCommand final : public FleetCommand {
public:
    void declare(Options& options) override {
        fields_.declare(options);
        options.value("--rule", "EXPR|FILE.cl", rule_, "A cell's next value, such as '0.5f*(u(-1)+u(1))'").required();
        options.value("--steps", "N", steps_, "How many steps to take, at most").required();
        options.value("--first-step", "N", stepping_.first_step, "How many steps the input has had (default: 0)");
        options.value("--boundary", "KIND[,KIND...]", boundary_, "fixed (the default), periodic, mirror or zero");
        options.value("--set", "NAME=VALUE", parameters_, "A number that the rule reads");
        options.value("--tolerance", "T", stepping_.tolerance, "Stop once a step changes no cell by this much");
        options.value("--check-every", "STEPS", stepping_.check_every, "How often to test that (default: 100)");
        options.value("--snapshots", "DIR", snapshot_folder_, "Save the evolving fields as DIR/NAME-STEP.npy");
        options.value("--snapshot-every", "STEPS", snapshot_every_, "How often to do that");
        checkpoints_.declare(options);
    }

    void check() override {
        require_at_least(0, steps_, "--steps");
        require_at_least(0, stepping_.first_step, "--first-step");
        require_at_least(1, stepping_.check_every, "--check-every");
        if (stepping_.tolerance.value_or(1) <= 0)
            throw UsageError("--tolerance must be above 0");
        if (std::error_code missing;
            !rule_is_file() && rule_.find('.') != rule_.npos && std::filesystem::is_regular_file(rule_, missing))
            throw UsageError(fmt::format("a rule's file must end in .cl, unlike '{}'", rule_));
        boundaries_named(boundary_);
        for (const std::string& parameter : parameters_) {
            const auto [name, value] = split_assignment(parameter, "--set");
            static_cast<void>(parse_number<double>(value, name));
        }
        checkpoints_.check();
        fields_.check(checkpoints_.folder.has_value());
        check_snapshots();
    }

    void run(Fleet& fleet) override {
        const bool in_file = rule_is_file();
        Stencil stencil(fleet, in_file ? FleetInput(fleet, rule_, read_rule).header() : rule_,
                        in_file ? rule_ : "--rule");
        const std::vector<AnyArray> arrays = fields_.load(fleet, stencil);
        const AnyArray& u = arrays.front();
        set_boundaries(stencil, boundaries_named(boundary_), u.shape());
        for (const std::string& parameter : parameters_)
            set_parameter(stencil, parameter, u.type());

        Stepped stepped;
        std::string summary = run_steps(fleet, u.shape(), steps_, [&](const ShowProgress& show) {
            stepping_.on_progress = show;
            return stepped = run_with_checkpoints(stencil, steps_, checkpoints_.saving(), stepping_);
        });
        if (stepping_.tolerance && !stepped.change)
            summary += "; no step was tested against the tolerance (see --check-every)";
        fields_.save(arrays);
        tell(fleet, summary);
    }

private:
    [[nodiscard]] bool rule_is_file() const { return lower_case(rule_).ends_with(".cl"); }

    void check_snapshots() {
        if (!snapshot_folder_ && !snapshot_every_)
            return;
        stepping_.snapshot_folder = snapshot_folder_.value_or("");
        stepping_.snapshot_every = snapshot_every_.value_or(0);
        if (stepping_.snapshot_folder.empty() || !snapshot_every_)
            throw UsageError("snapshots need both --snapshots DIR and --snapshot-every STEPS");
        require_at_least(1, stepping_.snapshot_every, "--snapshot-every");
        fields_.protect_from_snapshots(stepping_);
    }

    StencilFields fields_;
    std::string rule_;
    Index steps_ = 0;
    std::string boundary_ = "fixed";
    std::vector<std::string> parameters_;
    std::optional<std::string> snapshot_folder_;
    std::optional<Index> snapshot_every_;
    Stepping stepping_;
    CheckpointOptions checkpoints_;
};

const Registration<StencilCommand> stencil_command{"stencil",
                                                   "Update every cell of a grid from its neighbours, many times"};

} // namespace
} // namespace clfleet::cli
