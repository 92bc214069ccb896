#include "kernel/rewrite.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::kernel {
namespace {

constexpr std::string_view work_items =
#include "kernel/work_items.cl.inc"
    ;

/// Copies a text from front to back, with changes.
class Editor {
public:
    Editor(std::string prefix, std::string_view text) : result_(std::move(prefix)), rest_(text) {}

    void replace(std::string_view part, std::string_view replacement) {
        const std::size_t before = part.data() - rest_.data();
        result_.append(rest_.substr(0, before)).append(replacement);
        rest_.remove_prefix(before + part.size());
    }
    void insert(const char* where, std::string_view addition) { replace({where, where}, addition); }
    std::string finish() && { return std::move(result_.append(rest_)); }

private:
    std::string result_;
    std::string_view rest_;
};

std::string prelude(const Variant& variant, std::string_view options) {
    std::string text = variant.silent ? "#define CLFLEET_SILENT\n" : "";
    if (const auto& range = variant.range) {
        text += fmt::format("#define CLFLEET_BUILT_IN_RANGE {}, {}", range->dimensions, range->carried);
        for (int d = 0; d < 3; ++d)
            text += fmt::format(", {}, {}, {}", range->base[d], range->size[d], range->offset[d]);
    } else {
        text += "#define clfleet_range clfleet_piece";
    }
    // A macro from the options, such as -D size=4, must not reach the prelude's own names.
    std::string restore;
    const std::vector<Token> words = tokenize(options);
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (words[i - 1] != "-" || !words[i].text.starts_with('D'))
            continue;
        const std::string_view name =
            words[i] == "D" && i + 1 < words.size() ? words[i + 1].text : words[i].text.substr(1);
        text += fmt::format("\n#pragma push_macro(\"{0}\")\n#undef {0}", name);
        restore += fmt::format("#pragma pop_macro(\"{}\")\n", name);
    }
    return fmt::format("{}\n{}{}", text, work_items, restore);
}

/// Whether the word is where a parameter's name stands, and not its type of the same spelling.
bool is_declarator(Tokens parameters, std::size_t i) {
    const Token& next = parameters[i + 1];
    return next == "," || next == ")" || next == "[" || next == "__attribute__" || next.kind == Token::Kind::directive;
}

/// Renames the pointers that the list spells out, so that the body can declare them anew even if they are `const`.
std::set<std::string_view> rename_pointers(Editor& editor, Tokens parameters, std::span<const std::string> pointers) {
    std::set<std::string_view> renamed;
    int depth = 0;
    for (std::size_t i = 0; i + 1 < parameters.size(); ++i) {
        const Token& token = parameters[i];
        depth += (token == "(") - (token == ")");
        if (depth == 1 && is_declarator(parameters, i) && std::ranges::count(pointers, token.text) != 0) {
            editor.insert(token.text.data(), "clfleet_slab_");
            renamed.insert(token.text);
        }
    }
    return renamed;
}

bool is_empty(Tokens parameters) {
    return parameters.size() == 2 || (parameters.size() == 3 && parameters[1] == "void");
}

void add_parameters(Editor& editor, Tokens parameters, const std::string& more) {
    if (is_empty(parameters))
        editor.replace(parameters[1].text, parameters[1] == ")" ? more + ")" : more);
    else
        editor.insert(parameters.back().text.data(), ", " + more);
}

/// Pragmas on floating point must come before a block's first statement.
void begin_body_with(Editor& editor, Tokens body, const std::string& statements) {
    const auto must_lead = [](const Token& token) {
        if (token.kind != Token::Kind::directive)
            return false;
        const Directive directive(token);
        return directive.name == "pragma" &&
               (directive.operand(0) == "OPENCL" || directive.operand(0) == "STDC" || directive.operand(1) == "fp");
    };
    const auto first = std::ranges::find_if_not(body.subspan(1), must_lead);
    if (first == body.begin() + 1)
        editor.insert(body.front().end(), statements);
    else
        editor.insert(first->text.data(), statements + (first->kind == Token::Kind::directive ? "\n" : ""));
}

void rewrite_kernel(Editor& editor, const Definition& kernel, std::span<const std::string> pointers) {
    const std::set<std::string_view> renamed = rename_pointers(editor, kernel.parameters, pointers);
    std::string hidden;
    for (std::size_t i = 0; i < pointers.size(); ++i)
        hidden += fmt::format("long clfleet_shift{}, ", i);
    add_parameters(editor, kernel.parameters, hidden + "ulong16 clfleet_piece");
    if (kernel.body.empty())
        return;
    std::string shifts;
    for (std::size_t i = 0; i < pointers.size(); ++i) {
        const bool is_new = renamed.contains(pointers[i]);
        const std::string slab = (is_new ? "clfleet_slab_" : "") + pointers[i];
        if (is_new)
            shifts += fmt::format(" __typeof__({})", slab);
        shifts +=
            fmt::format(" {0} = (__typeof__({1}))((__global char*){1} - clfleet_shift{2});", pointers[i], slab, i);
    }
    begin_body_with(editor, kernel.body, shifts);
}

} // namespace

bool needs_built_in_range(const Outline& outline) {
    static constexpr std::array<std::string_view, 7> overridden{
        "get_global_id",     "get_group_id",         "get_global_size", "get_num_groups",
        "get_global_offset", "get_global_linear_id", "get_work_dim"};
    return outline.shared_vocabulary().may_use_any(overridden);
}

std::string with_placeholders(const Outline& outline) {
    if (std::ranges::none_of(outline.rewritable(), is_empty, &Definition::parameters))
        return {};
    Editor editor({}, outline.source().text);
    for (const Definition& definition : outline.rewritable())
        if (is_empty(definition.parameters))
            add_parameters(editor, definition.parameters, fmt::format("int {}", placeholder));
    return std::move(editor).finish();
}

std::string rewrite(const Outline& outline, const Pointers& pointers, const Variant& variant) {
    Editor editor(prelude(variant, outline.source().options), outline.source().text);
    for (const Definition& definition : outline.rewritable())
        if (const auto kernel = pointers.find(definition.name); kernel != pointers.end())
            rewrite_kernel(editor, definition, kernel->second);
    return std::move(editor).finish();
}

} // namespace clfleet::kernel
