#pragma once

#include <clfleet/stencil.hpp>

#include <string>
#include <vector>

namespace clfleet::bench {

/// A rule and the fields that it needs. They are called u, then v or before, then c.
struct StencilCase {
    enum class Fields : std::uint8_t { one, two, with_side, wave };

    std::string name;
    Shape shape;
    std::string rule;
    ElementType type = element_type_of<float>();
    Fields fields = Fields::one;
    int reach = 1;
};

/// The rules that the engine is judged by, at sizes for a GPU.
std::vector<StencilCase> main_cases();
/// Other rules and awkward shapes.
std::vector<StencilCase> other_cases();
StencilCase five_point(const Shape& shape);
StencilCase seven_point(const Shape& shape);

/// A repeatable value in [0, 1) for each cell.
float noise(Index cell);
/// The case's fields, filled with noise.
std::vector<AnyArray> make_fields(const Fleet& fleet, const StencilCase& work);
Stencil make_stencil(const Fleet& fleet, const StencilCase& work, const std::vector<AnyArray>& fields);

} // namespace clfleet::bench
