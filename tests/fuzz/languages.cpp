#include "harness.hpp"

#include "kernel/rewrite.hpp"
#include "kernel_options.hpp"
#include "run_syntax.hpp"
#include "run_values.hpp"
#include "stencil/rule.hpp"
#include "stencil/tokens.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace clfleet::fuzz {
namespace {

/// As Notepad would save it; nothing for text that is partly so already.
std::optional<std::string> as_on_windows(std::string_view text) {
    if (text.find_first_of("\r\xEF") != text.npos)
        return {};
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : text)
        saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    return saved;
}

/// What a driver would report: for each kernel, the names that follow a star.
kernel::Pointers pointers_in(const kernel::Outline& outline) {
    kernel::Pointers pointers;
    for (const auto& [name, parameters, body] : outline.rewritable()) {
        const auto [entry, is_new] = pointers.try_emplace(std::string(name));
        for (std::size_t i = 1; is_new && i < parameters.size() && entry->second.size() < 8; ++i)
            if (parameters[i - 1] == "*" && parameters[i].kind == kernel::Token::Kind::word)
                entry->second.emplace_back(parameters[i].text);
    }
    return pointers;
}

void check_rewriting(const kernel::Outline& outline) {
    const std::size_t prelude = kernel::rewrite(outline, {}, {}).size() - outline.source().text.size();
    const std::string rewritten = kernel::rewrite(outline, pointers_in(outline), {}).substr(prelude);
    auto kept = rewritten.begin();
    std::size_t ranges = 0;
    for (const char letter : outline.source().text)
        if (std::strchr("void", letter) == nullptr) { // which an empty list of parameters loses
            kept = std::find(kept, rewritten.end(), letter);
            require(kept++ != rewritten.end(), "rewriting only adds text");
        }
    for (const kernel::Token& token : kernel::tokenize(rewritten))
        ranges += token == "clfleet_piece" ? 1 : 0;
    require(ranges >= outline.rewritable().size(), "each kernel gets its range, outside comments and directives");
    static_cast<void>(kernel::with_placeholders(outline));
}

void feed_kernel(std::string_view input) {
    std::string text(input);
    if (text.find("include") != text.npos)
        std::erase(text, '/'); // so that it looks for files in no other folder
    const kernel::Source source = kernel::source_from_text(text, "-D N=4 -DM");
    if (const auto saved = as_on_windows(text))
        require(must_accept([&] { return kernel::source_from_text(*saved, "-D N=4 -DM"); }).text == source.text,
                "line ends and a byte order mark change nothing");
    const kernel::Outline outline(source);
    for (const auto& [name, parameters, body] : outline.rewritable())
        require(parameters.front() == "(" && parameters.back() == ")" &&
                    (body.empty() || (body.front() == "{" && body.back() == "}")),
                "a kernel's parts lie between their brackets");
    if (!outline.rewritable().empty()) {
        const kernel::Definition& last = outline.rewritable().back();
        const kernel::Vocabulary vocabulary = outline.vocabulary_of(last.name);
        for (const kernel::Token& token : last.body)
            require(token.kind != kernel::Token::Kind::word || vocabulary.may_use(token.text),
                    "a kernel's vocabulary has all its words");
    }
    check_rewriting(outline);
}

/// The first byte gives the number of axes.
stencil::Problem problem_of(std::string_view input) {
    constexpr ElementType real = element_type_of<float>();
    stencil::Problem problem{.text = stencil::tidy_rule(input.substr(1), "rule"), .origin = "rule"};
    problem.axes = 1 + (static_cast<unsigned char>(input[0]) + 2) % 3;
    problem.fields = {{"u", real}, {"before", real, stencil::Role::previous, 0}, {"k", real, stencil::Role::side}};
    return problem;
}

void feed_rule(std::string_view input) {
    if (input.empty())
        return;
    const stencil::Problem problem = problem_of(input);
    static_cast<void>(stencil::explain_build_failure(problem, stencil::rule_marker, input));
    const stencil::Rule rule = stencil::parse_rule(problem);
    require(std::ranges::equal(rule.code, problem.text, [](char a, char b) { return (a == '\n') == (b == '\n'); }),
            "lines and columns stay the user's");
    std::set<std::pair<int, stencil::Offset>> distinct;
    for (const auto& [field, offset] : rule.taps) {
        require(distinct.emplace(field, offset).second, "no tap is repeated");
        for (const stencil::Axis axis : stencil::every_axis)
            require(std::abs(offset[axis]) <= rule.reach[axis] && rule.reach[axis] <= stencil::longest_reach,
                    "taps lie within the reach, and that within the limit");
    }
    const auto tokens = must_accept([&] { return stencil::tokenize({rule.code, "code"}); });
    for (std::size_t i = 1; i + 1 < tokens.size(); ++i)
        require(problem.find_field(tokens[i]) < 0 || tokens[i + 1] != "(" || tokens[i - 1] == "." ||
                    tokens[i - 1] == "define",
                "every reference to a neighbour is resolved");
    if (const auto saved = as_on_windows(input.substr(1)))
        require(must_accept([&] { return problem_of(input[0] + *saved); }).text == problem.text,
                "line ends and a byte order mark change nothing");
}

void check_file_option(const std::string& text) {
    const cli::FileOption option(Access::inout, text);
    require(!option.name.empty() && !option.file.empty() && text.find(option.file) != text.npos,
            "an array has a name and a file");
    require(!option.window || (!option.reduction && option.window->rows > 0 && option.window->radius >= 0 &&
                               option.window->axis >= 0),
            "a window makes sense");
}

void check_vector(const std::string& text) {
    const std::string bytes = cli::parse_value(text, {"v", Parameter::Space::value, element_type_of<cl_float2>()});
    const std::array expected{std::strtof(text.c_str(), nullptr), std::strtof(&text.at(text.find(',') + 1), nullptr)};
    require(bytes == std::string_view(reinterpret_cast<const char*>(expected.data()), sizeof expected),
            "a value is what the C library finds");
}

/// The first byte says which option it is.
void feed_arguments(std::string_view input) {
    const std::string text(input.substr(input.empty() ? 0 : 1));
    if (input.starts_with('s')) {
        const Shape shape = cli::parse_shape(text);
        const std::string shown = shape.text();
        require(must_accept([&] { return cli::parse_shape(shown.substr(1, shown.find_last_not_of(",)"))); }) == shape,
                "a shape round-trips");
    } else if (input.starts_with('g')) {
        const Range range = cli::parse_range(text, "--global");
        require(range.dimensions == std::ranges::count(text, ',') + 1 && range.extents[0] == std::stoll(text),
                "a range has the numbers given");
    } else if (input.starts_with('v')) {
        check_vector(text);
    } else {
        check_file_option(text);
    }
}

constexpr const char* kernel_seed = R"(#pragma once
#define ENTRY __kernel
#define JOIN(a, b) a##b
float twice(float x) { return 2 * x; } // a helper
kernel void first(global float* a, const int n);
kernel void first(global float* a, const int n) {
#pragma OPENCL FP_CONTRACT OFF
#if N > 2
    for (int i = 0; i < n; ++i) {
#else
    if (n) { /* } */
#endif
        a[get_global_id(0)] = twice('}');
    }
}
ENTRY void __attribute__((reqd_work_group_size(1, 1, 1))) second(void) { printf("\"{"); }
)";

} // namespace

std::vector<Harness> language_harnesses() {
    return {{"kernel",
             feed_kernel,
             {kernel_seed, "#ifndef A\n#define A\n#include <none.h>\nvoid kernel f() {}\n#endif"},
             {"kernel void f(", "__attribute__(", "){", "}", "\n#if A\n", "\n#elif B\n", "\n#else\n", "\n#endif\n",
              "\n#undef A\n", "\n#include \"", "\\\n", "/*", "*/", "//", "##"}},
            {"rule",
             feed_rule,
             {"1u(-1) + u(+1) * k;", "2// a wave\n#define C 0.1f\nreturn 2 * u - before + C * (u(-4, 0) + k(0,1));",
              "3float2 p = (float2)(coord(0), extent(2)); /* 'a' */\nnext.u = p.x + step + u(1, 0,\n-2) + 'b';"},
             {"u(", "(1,1)", "next.", "coord(", "step", "return ", "\n#define ", "#include", "\\\n", "/*", "*/", "//",
              "1e+", "2147483648", "error: a:3:4: b\n"}},
            {"arguments",
             feed_arguments,
             {"fa=c:d.npy:own=2:halo=1:axis=1", "fb=b.npy:scatter:flat", "s3,0,5", "g64,+2", "v1.5f,-2e3"},
             {":own", ":per-group=", ":periodic=", ":all", ":sum", ":max", ".npy", ",", " ", "-", "inf", "2147483648",
              "9223372036854775807"}}};
}

} // namespace clfleet::fuzz
