#include "command.hpp"
#include "stepping.hpp"

#include <clfleet/files.hpp>

#include <fmt/core.h>

#include <map>
#include <utility>

namespace clfleet::cli {
namespace {

Boundary boundary_named(const std::string& name) {
    static const std::map<std::string, Boundary> kinds{{"fixed", Boundary::fixed},
                                                       {"periodic", Boundary::periodic},
                                                       {"mirror", Boundary::mirror},
                                                       {"zero", Boundary::zero}};
    if (!kinds.contains(name))
        throw UsageError(fmt::format("--boundary must be fixed, periodic, mirror or zero, not '{}'", name));
    return kinds.at(name);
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
        options.positional("IN", input_, "The .npy file of the field u, with 1 to 3 axes").required();
        options.positional("OUT", output_, "The .npy file to write").required();
        options.value("--rule", "EXPR|FILE.cl", rule_, "A cell's next value, such as '0.5f*(u(-1)+u(1))'").required();
        options.value("--steps", "N", steps_, "How many steps to take, at most").required();
        options.value("--boundary", "KIND", boundary_, "fixed (the default), periodic, mirror or zero");
        options.value("--field", "NAME=FILE.npy", fields_, "A constant field that the rule reads");
        options.value("--set", "NAME=VALUE", parameters_, "A number that the rule reads");
        options.value("--tolerance", "T", stepping_.tolerance, "Stop once a step changes no cell by this much");
        options.value("--check-every", "STEPS", stepping_.check_every, "How often to test that (default: 100)");
        checkpoints_.declare(options);
    }

    void check() override {
        require_at_least(0, steps_, "--steps");
        require_at_least(1, stepping_.check_every, "--check-every");
        if (stepping_.tolerance.value_or(1) <= 0)
            throw UsageError("--tolerance must be above 0");
        boundary_named(boundary_);
        for (const std::string& field : fields_)
            static_cast<void>(split_assignment(field, "--field"));
        for (const std::string& parameter : parameters_) {
            const auto [name, value] = split_assignment(parameter, "--set");
            static_cast<void>(parse_number<double>(value, name));
        }
        checkpoints_.check();
    }

    void run(Fleet& fleet) override {
        const bool in_file = rule_.ends_with(".cl") || rule_.ends_with(".CL");
        Stencil stencil(fleet, in_file ? FleetInput(fleet, rule_, read_rule).header() : rule_,
                        in_file ? rule_ : "--rule");
        const AnyArray u = fleet.load(input_);
        stencil.field("u", u).boundary(boundary_named(boundary_));
        for (const std::string& field : fields_) {
            const auto [name, file] = split_assignment(field, "--field");
            stencil.side_field(name, fleet.load(file));
        }
        for (const std::string& parameter : parameters_)
            set_parameter(stencil, parameter, u.type());
        require_writable(fleet, output_, u.size() * u.type().size);

        const std::string summary = run_steps(fleet, u.shape(), steps_, [&](const ShowProgress& show) {
            stepping_.on_progress = show;
            return run_with_checkpoints(stencil, steps_, checkpoints_.saving(), stepping_);
        });
        u.save(output_);
        tell(fleet, summary);
    }

private:
    std::string input_;
    std::string output_;
    std::string rule_;
    Index steps_ = 0;
    std::string boundary_ = "fixed";
    std::vector<std::string> fields_;
    std::vector<std::string> parameters_;
    Stepping stepping_;
    CheckpointOptions checkpoints_;
};

const Registration<StencilCommand> stencil_command{"stencil",
                                                   "Update every cell of a grid from its neighbours, many times"};

} // namespace
} // namespace clfleet::cli
