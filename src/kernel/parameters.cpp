#include "kernel/parameters.hpp"

#include "device/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

namespace clfleet::kernel {
namespace {

using device::query;

constexpr std::array number_kinds{NumberKind::signed_integer, NumberKind::unsigned_integer, NumberKind::real};

std::optional<ElementType> built_in_type(std::string_view name) {
    static const auto types = [] {
        std::map<std::string, ElementType, std::less<>> all{{"void", {}}, {"bool", element_type_of<bool>()}};
        for (const NumberKind kind : number_kinds)
            for (std::size_t bytes = kind == NumberKind::real ? 2 : 1; bytes <= 8; bytes *= 2)
                for (const std::size_t lanes : {1, 2, 3, 4, 8, 16})
                    all[ElementType{kind, bytes * lanes, lanes}.name()] = {kind, bytes * std::bit_ceil(lanes),
                                                                           std::bit_ceil(lanes)};
        return all;
    }();
    const auto found = types.find(name.starts_with("atomic_") ? name.substr(7) : name);
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

/// As describe_types.cl writes it.
struct Description {
    cl_uint size;
    std::array<cl_uint, number_kinds.size()> lane_size;

    [[nodiscard]] ElementType type() const {
        for (std::size_t i = 0; i < number_kinds.size(); ++i)
            if (lane_size[i] != 0)
                return {number_kinds[i], size, size / lane_size[i]};
        return {NumberKind::opaque, size};
    }
};

std::vector<Description> describe(device::Device& device, const Source& source, std::span<const std::string> names) {
    constexpr std::string_view describer =
#include "kernel/describe_types.cl.inc"
        ;
    std::string text = source.text + "#define CLFLEET_TYPES";
    for (const std::string& name : names)
        text += fmt::format(" CLFLEET_DESCRIBE({})", name);
    const auto program = build_program(device, text.append("\n").append(describer), source.options + "-w");
    const auto kernel = make_kernel(device, program, "clfleet_describe_types");

    std::vector<Description> descriptions(names.size());
    const std::size_t bytes = std::span(descriptions).size_bytes();
    const device::Buffer buffer = device.allocate(bytes, "a description of types");
    device::set_arguments(kernel, buffer.get());
    device.commands().launch(kernel.get(), 1, 1, "describing a program's types");
    device.commands().read(buffer.get(), 0, std::as_writable_bytes(std::span(descriptions)));
    return descriptions;
}

Declaration read_declaration(cl_kernel kernel, cl_uint index) {
    Declaration declaration{query<std::string>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME),
                            query<std::string>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME)};
    declaration.type.erase(declaration.type.find_last_not_of("* ") + 1);
    const auto space = query<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    declaration.space = space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? Parameter::Space::global
                        : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? Parameter::Space::constant
                        : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? Parameter::Space::local
                                                                  : Parameter::Space::value;
    const auto qualifiers = query<cl_bitfield>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    declaration.is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    const auto access = query<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    declaration.is_object =
        access != CL_KERNEL_ARG_ACCESS_NONE || declaration.type == "sampler_t" || declaration.type == "queue_t";
    return declaration;
}

} // namespace

std::vector<Declaration> read_declarations(const device::KernelHandle& kernel) {
    std::vector<Declaration> declarations(query<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS));
    for (cl_uint i = 0; i < declarations.size(); ++i)
        declarations[i] = read_declaration(kernel.get(), i);
    return declarations;
}

TypeNames::TypeNames(device::Device& device, const Source& source, std::span<const Declaration> declarations) {
    std::vector<std::string> names;
    for (const Declaration& each : declarations)
        if (!each.is_object && !built_in_type(each.type) && std::ranges::count(names, each.type) == 0)
            names.push_back(each.type);
    if (names.empty())
        return;
    try {
        const std::vector<Description> descriptions = describe(device, source, names);
        for (std::size_t i = 0; i < names.size(); ++i)
            resolved_.emplace_back(names[i], descriptions[i].type());
    } catch (const device::CompileError&) {
        // Such as for an incomplete struct. The driver still checks the sizes of values.
    }
}

Parameter TypeNames::parameter(const Declaration& declaration, std::string_view kernel) const {
    if (declaration.is_object)
        throw Error(
            fmt::format("cannot run {}: its parameter '{}' is of type {}. Only pointers and plain values can be "
                        "passed, so keep the data in an array.",
                        kernel, declaration.name, declaration.type));
    ElementType type = built_in_type(declaration.type).value_or(ElementType());
    for (const auto& [name, meaning] : resolved_)
        if (name == declaration.type)
            type = meaning;
    return {declaration.name, declaration.space, type, declaration.is_const};
}

} // namespace clfleet::kernel
