#include "kernel/call.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <bit>
#include <cstring>

namespace clfleet::kernel {
namespace {

static_assert(std::endian::native == std::endian::little, "integers are narrowed by dropping their last bytes");

using Space = Parameter::Space;

std::string text_of(const Parameter& parameter) {
    static constexpr std::array spaces{"", "global ", "constant ", "local "};
    return fmt::format("{}{}{} {}", spaces[static_cast<int>(parameter.space)],
                       parameter.type.size == 0 ? "void" : parameter.type.name(),
                       parameter.space == Space::value ? "" : "*", parameter.name);
}

const AnyArray* array_of(const Argument& argument) {
    return argument.use ? &argument.use->array : argument.bare;
}

std::string text_of(const Argument& argument) {
    if (const AnyArray* array = array_of(argument))
        return "an array of " + array->type().name();
    if (argument.local_count)
        return fmt::format("local({})", *argument.local_count);
    return argument.value ? "a value of type " + argument.type.name() : "a null pointer";
}

bool is_whole_number(ElementType type) {
    return type.lanes == 1 && (type.is_integer() || type.kind == NumberKind::boolean);
}

/// Whether the numbers in a `given` are those in a `wanted`, however they are grouped.
bool same_lanes(ElementType given, ElementType wanted) {
    if (given.lane_size() != wanted.lane_size())
        return false;
    const bool is_half = wanted.kind == NumberKind::real && wanted.lane_size() == 2; // cl_half is an unsigned short
    return given.kind == wanted.kind || (given.kind == NumberKind::complex && wanted.kind == NumberKind::real) ||
           (given.kind == NumberKind::unsigned_integer && is_half) ||
           (given.lane_size() == 1 && (given.kind == NumberKind::boolean || wanted.kind == NumberKind::boolean));
}

/// Of a struct only the size is known: it must match another struct's, and be a multiple of a number's.
bool can_point_at(ElementType given, ElementType wanted) {
    const bool given_struct = given.kind == NumberKind::opaque;
    const bool wanted_struct = wanted.kind == NumberKind::opaque;
    if (wanted.size == 0 || given == wanted)
        return true;
    if (given_struct != wanted_struct)
        return given_struct ? given.size % wanted.size == 0 : wanted.size % given.lane_size() == 0;
    return same_lanes(given, wanted);
}

bool can_stand_for(ElementType given, ElementType wanted) {
    const bool has_struct = given.kind == NumberKind::opaque || wanted.kind == NumberKind::opaque;
    return wanted.size == 0 || (given.size == wanted.size && (has_struct || same_lanes(given, wanted)));
}

/// Binds one argument to its parameter.
struct Binder {
    const Parameter& parameter;
    const Argument& argument;
    std::string_view kernel;

    [[noreturn]] void refuse(std::string_view advice) const {
        throw Error(fmt::format("cannot launch {}: its parameter '{}' is given {}. {}", kernel, text_of(parameter),
                                text_of(argument), advice));
    }

    void bind_integer(Binding& binding) const {
        const auto unused_bits = [](ElementType type) { return 64 - 8 * type.size; };
        std::uint64_t bits = 0;
        std::memcpy(&bits, argument.value, argument.type.size);
        const std::int64_t as_signed =
            static_cast<std::int64_t>(bits << unused_bits(argument.type)) >> unused_bits(argument.type);
        const bool negative = argument.type.kind == NumberKind::signed_integer && as_signed < 0;
        const bool to_signed = parameter.type.kind == NumberKind::signed_integer;
        const std::uint64_t largest = ~std::uint64_t{0} >> (unused_bits(parameter.type) + (to_signed ? 1 : 0));
        if (negative ? !to_signed || static_cast<std::uint64_t>(~as_signed) > largest : bits > largest)
            refuse(fmt::format("{} does not fit.", negative ? std::to_string(as_signed) : std::to_string(bits)));
        binding.converted = negative ? as_signed : static_cast<std::int64_t>(bits);
        binding.size = parameter.type.size;
        binding.value = &binding.converted;
    }

    void bind_value(Binding& binding) const {
        if (argument.value && can_stand_for(argument.type, parameter.type))
            binding = {.size = argument.type.size, .value = argument.value};
        else if (argument.value && is_whole_number(argument.type) && argument.type.size <= 8 &&
                 is_whole_number(parameter.type))
            bind_integer(binding);
        else
            refuse("Pass a value of the parameter's type.");
    }

    void bind_local(Binding& binding) const {
        if (!argument.local_count || *argument.local_count < 1 || *argument.local_count >= int_limit)
            refuse("Pass local(count), for one or more elements.");
        binding.size = *argument.local_count * std::max<std::size_t>(parameter.type.size, 1);
    }

    void check_array(const AnyArray& array, bool wide_indices) const {
        const ElementType type = array.type();
        if (!can_point_at(type, parameter.type))
            refuse("Make the types agree.");
        const bool finer = parameter.type.size != 0 && parameter.type.size < type.size;
        const Index count = finer ? array.size() * static_cast<Index>(type.size / parameter.type.size) : array.size();
        if (count >= int_limit && !wide_indices)
            refuse(fmt::format("An int cannot index its {} elements; if the kernel uses size_t or long throughout, "
                               "declare wide_indices.",
                               count));
    }
};

} // namespace

void Call::bind(std::span<const Parameter> parameters, std::span<const Argument> arguments, bool wide_indices,
                std::string_view kernel) {
    if (arguments.size() != parameters.size()) {
        std::string list;
        for (const Parameter& parameter : parameters)
            list += (list.empty() ? "" : ", ") + text_of(parameter);
        throw Error(fmt::format("cannot launch {}: it takes {} arguments ({}) but is given {}", kernel,
                                parameters.size(), list, arguments.size()));
    }
    bindings.assign(parameters.size(), {});
    uses.clear();
    use_parameters.clear();
    local_bytes = 0;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Argument& argument = arguments[i];
        const Binder binder{parameters[i], argument, kernel};
        if (parameters[i].space == Space::value) {
            binder.bind_value(bindings[i]);
        } else if (parameters[i].space == Space::local) {
            binder.bind_local(bindings[i]);
            local_bytes += bindings[i].size;
        } else if (const AnyArray* array = array_of(argument)) {
            binder.check_array(*array, wide_indices);
            bindings[i].use = uses.size();
            uses.push_back(argument.use ? *argument.use : Use{*array});
            use_parameters.push_back(&parameters[i]);
        } else if (argument.value || argument.local_count) {
            binder.refuse("Pass an array.");
        } else {
            bindings[i].size = sizeof(cl_mem);
        }
    }
    use_names.resize(uses.size());
    for (std::size_t use = 0; use < uses.size(); ++use)
        if (use_names[use] != use_parameters[use]->name)
            use_names[use] = use_parameters[use]->name;
}

} // namespace clfleet::kernel
