#include "stencil/source.hpp"

#include "stencil/pipeline.hpp"
#include "stencil/rule.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::stencil {
namespace {

constexpr std::string_view prelude_source =
#include "stencil/prelude.cl.inc"
    ;
constexpr std::string_view grid_source =
#include "stencil/grid.cl.inc"
    ;
constexpr std::string_view direct_source =
#include "stencil/direct.cl.inc"
    ;
constexpr std::string_view march_source =
#include "stencil/march.cl.inc"
    ;
constexpr std::string_view strips_source =
#include "stencil/strips.cl.inc"
    ;

template <class T>
std::string define(std::string_view name, const T& value) {
    return fmt::format("#define {} {}\n", name, value);
}

std::string vector_type(const std::string& lane, std::size_t lanes) {
    return lanes == 1 ? lane : fmt::format("{}{}", lane, lanes);
}

/// C promotes small integers anyway, so they stay as wide as their registers unless the rule could tell.
std::string type_in_rule(const Rule& rule, ElementType cell) {
    return rule.sees_widths ? cell.name() : register_type(cell);
}

/// The function `_rule`: it sets the evolving fields' next values, given the cell's place, the parameters and the taps.
/// All its own names start with an underscore, which the user's do not.
std::string rule_function(const Problem& problem) {
    const Rule& rule = problem.rule;
    std::string inputs = "_index _z, _index _y, _index _x, _index _nz, _index _ny, _index _nx, long _t";
    std::string passed = "_z, _y, _x, _nz, _ny, _nx, _t";
    const auto add_input = [&](const std::string& type, const std::string& name) {
        inputs += fmt::format(", const {} {}", type, name);
        passed += ", " + name;
    };
    for (const Parameter& parameter : problem.parameters)
        add_input(parameter.type.name(), parameter.name);
    for (std::size_t tap = 0; tap < rule.taps.size(); ++tap)
        add_input(type_in_rule(rule, problem.fields[rule.taps[tap].field].type), fmt::format("_{}", tap));

    std::string outputs;
    std::string centres;
    std::string defaults;
    int updated = 0;
    for (int number = 0; number < problem.field_count(); ++number) {
        const Field& field = problem.fields[number];
        if (rule.centre(number) < rule.taps.size())
            centres +=
                fmt::format("const {} {} = _{};\n", type_in_rule(rule, field.type), field.name, rule.centre(number));
        if (!field.evolves())
            continue;
        const char letter = static_cast<char>('a' + number);
        outputs += fmt::format("{}* _{}, ", field.type.name(), letter);
        defaults += fmt::format("*_{} = _{};\n", letter, rule.centre(field.follows < 0 ? number : field.follows));
        updated = field.role == Role::updated ? number : updated;
    }

    const std::string text = fmt::format("{}{}\n", rule_marker, rule.code);
    std::string restore = "\n#pragma clang diagnostic ignored \"-Wunused-value\"\n";
    for (const std::string& macro : rule.macros)
        restore += fmt::format("#undef {}\n", macro);
    if (rule.form == Rule::Form::assigns)
        return fmt::format("_INLINE void _rule({}{}) {{\n{}{}{{{}}}}}{}", outputs, inputs, defaults, centres, text,
                           restore);
    const std::string body = rule.form == Rule::Form::returns ? text : fmt::format("return ({});", text);
    return fmt::format("_INLINE {} _value({}) {{\n{}{{{}}}}}{}_INLINE void _rule({}{}) {{\n{}*_{} = _value({});\n}}\n",
                       problem.fields[updated].type.name(), inputs, centres, body, restore, outputs, inputs, defaults,
                       static_cast<char>('a' + updated), passed);
}

std::string field_macros(const Problem& problem, const Tiling& tiling, int word) {
    std::string code;
    std::string all;
    std::string evolving;
    for (int number = 0; number < problem.field_count(); ++number) {
        const Field& field = problem.fields[number];
        const std::size_t word_bytes = word * field.type.size;
        const std::string bits = word_bytes >= 4 ? vector_type("uint", word_bytes / 4)
                                                 : ElementType{NumberKind::unsigned_integer, word_bytes}.name();
        code += fmt::format("typedef {1} stored{0}; typedef {2} value{0}; typedef {3} bits{0}; typedef {4} block{0};\n",
                            number, field.type.name(), register_type(field.type), bits,
                            vector_type(register_type(field.type), tiling.marches() ? tiling.cells_x : 1));
        code += define(fmt::format("EVOLVES_{}", number), int{field.evolves()});
        code += define(fmt::format("FOLLOWS_{}", number), int{field.role == Role::previous});
        code += define(fmt::format("ORIGIN_{}", number), field.follows < 0 ? number : field.follows);
        all += fmt::format(" M({})", number);
        evolving += field.evolves() ? fmt::format(" M({})", number) : "";
    }
    return code + define("WORD", word) + define("FIELD_COUNT", problem.field_count()) + define("FIELDS(M)", all) +
           define("EVOLVING(M)", evolving);
}

std::string problem_macros(const Problem& problem) {
    std::string code = define("AXES", problem.axes);
    for (const Axis axis : every_axis)
        code += fmt::format("#define REACH_{0} {1}\n#define BOUNDARY_{0} {2}\n", "ZYX"[axis], problem.rule.reach[axis],
                            static_cast<int>(problem.boundary[axis]));
    std::string declared;
    std::string passed;
    for (std::size_t number = 0; number < problem.parameters.size(); ++number) {
        declared += fmt::format(", {} parameter{}", problem.parameters[number].type.name(), number);
        passed += fmt::format(", parameter{}", number);
    }
    std::string taps;
    for (const auto& [field, offset] : problem.rule.taps)
        taps += fmt::format(", M({}, {}, {}, {})", field, offset[Z], offset[Y], offset[X]);
    return code + define("DECLARE_PARAMETERS", declared) + define("PARAMETERS", passed) + define("TAPS(M)", taps);
}

std::string tiling_macros(const Tiling& tiling) {
    return define("LEVELS", tiling.steps) + define("CELLS_X", tiling.cells_x) + define("CELLS_Y", tiling.cells_y) +
           define("LANES", tiling.lanes) + define("ITEMS", tiling.items) + define("UNROLL", tiling.unroll) +
           define("AHEAD", tiling.ahead) +
           // Told that nothing writes the input, NVIDIA's compiler would delay its loads until they are needed.
           define("UNALIASED", tiling.marches() ? "" : "restrict");
}

std::string form_source(const Problem& problem, const Tiling& tiling, const Target& target) {
    if (tiling.form == Form::direct)
        return std::string(direct_source);
    if (tiling.form == Form::strips)
        return define("PLANES", strip_planes(problem, tiling)) +
               define("VECTOR", std::min(target.vector_bytes / problem.widest_cell(), 32)) + std::string(strips_source);
    std::string code = define("STAGED", int{stages_results(problem, tiling)});
    for (const Axis axis : {Y, X}) {
        const Margins edge = margins(problem, tiling, axis);
        code += fmt::format("#define MARGIN_{0} {1}\n#define FIRST_MARGIN_{0} {2}\n#define LAST_MARGIN_{0} {3}\n",
                            "ZYX"[axis], edge.between_tiles, edge.first, edge.last);
    }
    return code + Pipeline(problem, tiling).macros() + std::string(march_source);
}

} // namespace

std::string generate_source(const Problem& problem, const Tiling& tiling, const Target& target, int word) {
    const bool wide_indices = std::max(problem.slices(), problem.slice_size()) > Index{1} << 29;
    return define("_PTX", int{target.ptx}) + define("_index", wide_indices ? "long" : "int") +
           std::string(prelude_source) + rule_function(problem) + field_macros(problem, tiling, word) +
           problem_macros(problem) + tiling_macros(tiling) + std::string(grid_source) +
           form_source(problem, tiling, target);
}

} // namespace clfleet::stencil
