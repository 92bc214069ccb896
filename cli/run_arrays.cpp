#include "run_arrays.hpp"

#include "options.hpp"
#include "run_values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::cli {
namespace {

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
