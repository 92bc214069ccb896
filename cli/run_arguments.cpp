#include "run_arguments.hpp"

#include "options.hpp"
#include "run_values.hpp"

#include <clfleet/files.hpp>

#include <fmt/core.h>

namespace clfleet::cli {
namespace {

using Space = Parameter::Space;

const char* options_for(const Parameter& parameter) {
    if (parameter.space == Space::value || parameter.space == Space::local)
        return "--set";
    return parameter.is_const ? "--in" : "--in, --out or --inout";
}

[[noreturn]] void refuse_option(const Parameter& parameter) {
    throw UsageError(fmt::format("parameter '{}' must be given with {}", parameter.name, options_for(parameter)));
}

void check_fit(const FileOption& option, const Parameter& parameter) {
    const bool is_value = parameter.space == Space::value;
    if (parameter.space == Space::local || (option.direction != Access::in && (is_value || parameter.is_const)) ||
        (is_value && option.window))
        refuse_option(parameter);
}

} // namespace

Arguments::Arguments(const Fleet& fleet, const Kernel& kernel, const Given& given, const Range& global,
                     const std::function<AnyArray(const FileOption&)>& load)
    : kernel_(kernel), given_(given) {
    for (const auto& [name, option] : given.files)
        check_fit(option, parameter(name));
    for (const auto& [name, text] : given.values)
        set(parameter(name), text);
    for (const Parameter& each : kernel.parameters())
        if (!given.files.contains(each.name) && !given.values.contains(each.name))
            throw UsageError(fmt::format("kernel '{}' needs its parameter '{}': give it with {}", kernel.name(),
                                         each.name, options_for(each)));

    for (const auto& [name, option] : given.files)
        if (option.direction != Access::out)
            take_input(parameter(name), checked_input(load(option), option, parameter(name)));
    for (const auto& [name, option] : given.files)
        if (option.direction == Access::out)
            arrays_.emplace(name, make_output(fleet, option, parameter(name), global, partners_type(name)));
    for (const auto& [first, second] : given.swaps)
        check_swap(first, second);
}

void Arguments::require_outputs(const Fleet& fleet) const {
    for (const auto& [name, option] : given_.files)
        if (option.direction != Access::in)
            require_writable(fleet, option.file, array(name).size() * array(name).type().size);
}

void Arguments::bind(const std::function<void(std::span<const Argument>)>& call) const {
    std::vector<Use> uses;
    uses.reserve(arrays_.size());
    std::vector<Argument> arguments;
    for (const Parameter& each : kernel_.parameters()) {
        if (each.space == Space::value)
            arguments.emplace_back(each.type, values_.at(each.name).data());
        else if (each.space == Space::local)
            arguments.emplace_back(locals_.at(each.name));
        else
            arguments.emplace_back(uses.emplace_back(declare_use(given_.files.at(each.name), each, array(each.name))));
    }
    call(arguments);
}

void Arguments::swap() {
    for (const auto& [first, second] : given_.swaps) {
        AnyArray& a = arrays_.at(first);
        AnyArray& b = arrays_.at(second);
        b = std::exchange(a, b.reshape(a.shape())).reshape(b.shape());
    }
}

const Parameter& Arguments::parameter(const std::string& name) const {
    std::string names;
    for (const Parameter& each : kernel_.parameters()) {
        if (each.name == name)
            return each;
        names += (names.empty() ? "" : ", ") + each.name;
    }
    throw UsageError(fmt::format("kernel '{}' has no parameter '{}'; it has ({})", kernel_.name(), name, names));
}

void Arguments::set(const Parameter& parameter, const std::string& text) {
    if (parameter.space == Space::value)
        values_[parameter.name] = parse_value(text, parameter);
    else if (parameter.space == Space::local)
        locals_[parameter.name] = local(parse_number<std::uint32_t>(text, "the count of " + parameter.name));
    else
        refuse_option(parameter);
}

void Arguments::take_input(const Parameter& parameter, const AnyArray& array) {
    if (parameter.space != Space::value) {
        arrays_.emplace(parameter.name, array);
        return;
    }
    if (array.size() * array.type().size != parameter.type.size)
        throw Error(fmt::format("parameter '{}' takes one {}, but its file has the shape {}", parameter.name,
                                parameter.type.name(), array.shape().text()));
    std::string& bytes = values_[parameter.name] = std::string(parameter.type.size, '\0');
    array.read_elements(0, array.size(), bytes.data());
}

/// An output that is swapped with an input is stored like it: as complex numbers, say, and not as pairs.
std::optional<ElementType> Arguments::partners_type(const std::string& name) const {
    for (const auto& [first, second] : given_.swaps)
        if (const std::string& other = first == name ? second : first; (first == name || second == name) &&
                                                                       arrays_.contains(other) &&
                                                                       parameter(other).type == parameter(name).type)
            return array(other).type();
    return {};
}

void Arguments::check_swap(const std::string& first, const std::string& second) const {
    if (!arrays_.contains(first) || !arrays_.contains(second))
        throw UsageError(fmt::format("--swap exchanges arrays, and '{}' or '{}' is a value", first, second));
    const AnyArray& a = array(first);
    const AnyArray& b = array(second);
    if (a.type() != b.type() || a.size() != b.size())
        throw Error(fmt::format("cannot swap '{}', {} of shape {}, with '{}', {} of shape {}. They need one type "
                                "and size; --shape sets an output's.",
                                first, a.type().name(), a.shape().text(), second, b.type().name(), b.shape().text()));
}

} // namespace clfleet::cli
