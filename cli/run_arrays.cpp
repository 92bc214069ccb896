#include "run_arrays.hpp"

#include "options.hpp"
#include "run_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace clfleet::cli {
namespace {

/// A file's name may hold colons, up to its ".npy".
std::size_t file_name_length(const std::string& text) {
    const std::size_t ending = (text + ':').rfind(".npy:");
    return ending != std::string::npos ? ending + 4 : std::min(text.find(':'), text.size());
}

/// Each modifier's number, or 1 where it has none.
class Modifiers {
public:
    Modifiers(std::string_view text, std::string argument) : argument_(std::move(argument)) {
        if (!text.empty())
            for (const std::string_view word : split(text.substr(1), ':'))
                add(word);
        refuse_two_of({"own", "per-group", "all", "sum", "min", "max"});
        refuse_two_of({"halo", "periodic", "all", "sum", "min", "max"});
        refuse_two_of({"axis", "flat"});
        refuse_two_of({"axis", "sum", "min", "max"});
        refuse_two_of({"scatter", "sum", "min", "max"});
    }

    [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }

    [[nodiscard]] std::optional<Reduction> reduction() const {
        return has("sum") ? sum : has("min") ? minimum : has("max") ? std::optional(maximum) : std::nullopt;
    }

    [[nodiscard]] std::optional<Window> window() const {
        if (given_.empty() || reduction())
            return {};
        if (has("all") || (has("scatter") && given_.size() == 1U + has("flat")))
            return all;
        Window result = has("per-group") ? per_group(number("per-group", 1)) : own(number("own", 1));
        result.wraps = has("periodic");
        return result.widen(number("halo", number("periodic", 0))).along(number("axis", 0));
    }

private:
    void add(std::string_view word) {
        static const std::map<std::string_view, int> least_numbers{
            {"own", 1}, {"per-group", 1}, {"halo", 0}, {"periodic", 0}, {"axis", 0}};
        static constexpr std::array plain{"own", "all", "flat", "scatter", "sum", "min", "max"};
        const std::string name(word.substr(0, word.find('=')));
        const bool has_number = name != word;
        if (has_number ? !least_numbers.contains(name) : std::ranges::count(plain, name) == 0)
            throw UsageError(fmt::format("'{}' of argument '{}' is none of the modifiers own[=K], per-group=K, halo=R, "
                                         "periodic=R, all, axis=A, flat, scatter, sum, min and max",
                                         word, argument_));
        const int value = has_number ? parse_number<int>(word.substr(name.size() + 1), name) : 1;
        if (has_number)
            require_at_least(least_numbers.at(name), value, name);
        if (!given_.emplace(name, value).second)
            throw UsageError(fmt::format("argument '{}' has the modifier {} twice", argument_, name));
    }

    void refuse_two_of(std::initializer_list<std::string_view> rivals) const {
        std::string_view first;
        for (const std::string_view name : rivals) {
            if (has(name) && !first.empty())
                throw UsageError(fmt::format("argument '{}' cannot have both {} and {}", argument_, first, name));
            first = has(name) ? name : first;
        }
    }

    [[nodiscard]] int number(std::string_view name, int otherwise) const {
        return has(name) ? given_.find(name)->second : otherwise;
    }

    std::string argument_;
    std::map<std::string, int, std::less<>> given_;
};

/// How many of an array's elements make one of the kernel's, as 4 floats make a float4.
Index packing(ElementType stored, const Parameter& parameter) {
    return std::max<Index>(static_cast<Index>(parameter.type.size / stored.size), 1);
}

Shape with_lanes(const Shape& shape, Index lanes) {
    std::vector<Index> extents(shape.extents().begin(), shape.extents().end());
    if (lanes > 1)
        extents.push_back(lanes);
    return Shape(extents);
}

bool suits(ElementType stored, ElementType wanted) {
    if (wanted.size == 0 || stored == wanted)
        return true;
    if (wanted.kind == NumberKind::opaque)
        return stored.kind != NumberKind::opaque && wanted.size % stored.size == 0;
    if (stored.kind == NumberKind::complex)
        return wanted == ElementType{NumberKind::real, stored.size, 2};
    return stored == wanted.lane() || (stored.kind == NumberKind::boolean && wanted.lane_size() == 1);
}

std::string remedy_for(ElementType wanted) {
    if (wanted.kind == NumberKind::opaque)
        return fmt::format("Save the structs in NumPy with view('V{}').", wanted.size);
    const char* kind = wanted.kind == NumberKind::real             ? "float"
                       : wanted.kind == NumberKind::signed_integer ? "int"
                                                                   : "uint";
    return fmt::format("Convert it in NumPy with astype('{}{}').", kind, 8 * wanted.lane_size());
}

} // namespace

FileOption::FileOption(Access given, const std::string& text) : direction(given) {
    const char* option = direction == Access::in ? "--in" : direction == Access::out ? "--out" : "--inout";
    std::tie(name, file) = split_assignment(text, option);
    const std::size_t length = file_name_length(file);
    const Modifiers modifiers(std::string_view(file).substr(length), name);
    file.resize(length);
    window = modifiers.window();
    reduction = modifiers.reduction();
    flat = modifiers.has("flat");
    scatters = modifiers.has("scatter");
    if (file.empty())
        throw UsageError(fmt::format("{} takes ARG=FILE.npy[:MODIFIER]..., not '{}'", option, text));
    if (direction == Access::in && (reduction || scatters))
        throw UsageError(fmt::format("argument '{}' is reduced or scattered, so give it with --out or --inout", name));
}

Shape parse_shape(const std::string& text) {
    std::vector<Index> extents;
    for (const std::string_view extent : split(text, ','))
        extents.push_back(parse_number<Index>(extent, "an extent of --shape"));
    try {
        return Shape(extents);
    } catch (const Error& error) {
        throw UsageError(fmt::format("--shape {}: {}", text, error.what()));
    }
}

AnyArray checked_input(AnyArray array, const FileOption& option, const Parameter& parameter) {
    const ElementType wanted = parameter.type;
    if (!suits(array.type(), wanted))
        throw Error(fmt::format("'{}' holds {}, but the kernel's parameter '{}' takes {}. {}", option.file,
                                array.type().name(), parameter.name, wanted.name(), remedy_for(wanted)));
    // Nothing says which numbers a struct holds, so only a last axis that fits exactly is taken for one.
    const Index lanes = packing(array.type(), parameter);
    const Index last_axis = array.shape()[std::max(array.shape().axes() - 1, 0)];
    if (wanted.kind == NumberKind::opaque && lanes > 1 ? last_axis != lanes : last_axis % lanes != 0)
        throw Error(fmt::format("'{}' holds {} in the shape {}, but the kernel's parameter '{}' takes {}, which needs "
                                "a last axis of {}. Reshape or pad it.",
                                option.file, array.type().name(), array.shape().text(), parameter.name, wanted.name(),
                                lanes));
    if (option.shape && option.shape->size() != array.size() / lanes)
        throw Error(fmt::format("--shape gives '{}' {} elements, but '{}' has {}", parameter.name, option.shape->size(),
                                option.file, array.size() / lanes));
    return array;
}

AnyArray make_output(const Fleet& fleet, const FileOption& option, const Parameter& parameter, const Range& global,
                     std::optional<ElementType> stored) {
    if (parameter.type.size == 0)
        throw UsageError(
            fmt::format("parameter '{}' points to void, which gives an output no type; use --inout", parameter.name));
    std::vector<Index> extents(global.extents.rend() - global.dimensions, global.extents.rend());
    const ElementType type = stored.value_or(parameter.type.lane());
    const Shape shape = option.shape.value_or(option.reduction ? Shape(1) : Shape(extents));
    AnyArray array = fleet.array(type, with_lanes(shape, packing(type, parameter)));
    if (option.reduction.value_or(sum) != sum)
        array.fill_with(identity_bytes(type, *option.reduction, parameter.name).data());
    return array;
}

Use declare_use(const FileOption& option, const Parameter& parameter, const AnyArray& array) {
    const Index lanes = packing(array.type(), parameter);
    const bool one_axis = option.flat || (!option.shape && array.shape().axes() == 1);
    const std::optional<Shape> shape = one_axis ? Shape(array.size() / lanes) : option.shape;
    const AnyArray view = shape ? array.reshape(with_lanes(*shape, lanes)) : array;
    if (option.reduction)
        return reduce(view, *option.reduction);
    if (!option.window)
        return {view};
    const Window& window = *option.window;
    if (option.scatters)
        return scatter(view, window);
    if (option.direction != Access::inout)
        return {view, option.direction, window, window};
    Window without_halo = window;
    without_halo.radius = 0;
    return inout(view, window, without_halo);
}

} // namespace clfleet::cli
