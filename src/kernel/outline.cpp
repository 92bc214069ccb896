#include "kernel/outline.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace clfleet::kernel {
namespace {

/// Giving up here keeps the search linear in a text that opens brackets without end.
constexpr int deepest_nesting = 64;

/// From the opening bracket that starts `code` to its partner. Empty unless every choice of #if branches gives them
/// the same partner.
Tokens bracketed(Tokens code, std::string_view open, std::string_view close) {
    struct Conditional {
        int depth_before;
        std::optional<int> depth_after;
    };
    std::vector<Conditional> conditionals;
    int depth = 0;
    for (std::size_t i = 0; i < code.size() && code.front() == open && depth <= deepest_nesting; ++i) {
        depth += (code[i] == open) - (code[i] == close);
        if (depth == 0)
            return conditionals.empty() ? code.first(i + 1) : Tokens();
        if (code[i].kind != Token::Kind::directive)
            continue;
        const Directive directive(code[i]);
        if (directive.opens_branch())
            conditionals.push_back({depth, std::nullopt});
        if (!directive.switches_branch() && !directive.closes_branch())
            continue;
        if (conditionals.empty())
            return {};
        // Branches may each open a loop, if all do, but a lone or last #elif may be skipped altogether.
        Conditional& conditional = conditionals.back();
        if (depth != conditional.depth_after.value_or(directive.name == "else" ? depth : conditional.depth_before))
            return {};
        if (directive.name == "else")
            conditional.depth_after = depth;
        if (directive.closes_branch())
            conditionals.pop_back();
        else
            depth = conditional.depth_before;
    }
    return {};
}

Tokens after_attributes(Tokens code) {
    while (code.size() > 1 && code[0] == "__attribute__")
        code = code.subspan(1 + bracketed(code.subspan(1), "(", ")").size());
    return code;
}

/// `code` starts at a name that a parenthesis follows.
std::optional<Definition> read_definition(Tokens code) {
    Definition definition{code[0].text, bracketed(code.subspan(1), "(", ")")};
    const Tokens rest = after_attributes(code.subspan(1 + definition.parameters.size()));
    definition.body = bracketed(rest, "{", "}");
    if (definition.parameters.empty() || (definition.body.empty() && (rest.empty() || rest[0] != ";")))
        return std::nullopt;
    return definition;
}

/// `kernel_words` are the keyword and the macros that hold it.
std::vector<Definition> find_definitions(Tokens code, const std::set<std::string_view>& kernel_words) {
    std::vector<Definition> found;
    bool is_kernel = false;
    for (std::size_t i = 0; i + 2 < code.size(); ++i) {
        if (kernel_words.contains(code[i].text))
            is_kernel = true;
        else if (code[i] == ";" || code[i] == "{" || code[i] == "}")
            is_kernel = false;
        if (code[i] != "void" || !(is_kernel || kernel_words.contains(code[i + 1].text)))
            continue;
        Tokens rest = after_attributes(code.subspan(i + 1));
        if (!rest.empty() && kernel_words.contains(rest[0].text))
            rest = after_attributes(rest.subspan(1));
        if (rest.size() < 2 || rest[0].kind != Token::Kind::word)
            continue;
        if (const auto definition = read_definition(rest)) {
            found.push_back(*definition);
            i = &(definition->body.empty() ? definition->parameters : definition->body).back() - code.data();
            is_kernel = false;
        }
    }
    return found;
}

/// Whether a backslash joins two lines in the middle of a name, which then looks like two.
bool splits_a_word(std::string_view text) {
    for (auto at = text.find("\\\n", 1); at != text.npos && at + 2 < text.size(); at = text.find("\\\n", at + 2))
        if (is_word_character(text[at - 1]) && is_word_character(text[at + 2]))
            return true;
    return false;
}

} // namespace

bool Vocabulary::may_use(std::string_view name) const {
    const auto has_word = [&](auto&& test) { return std::ranges::any_of(words_, test); };
    return unknown_ || words_.contains(name) ||
           (pastes_ && has_word([&](std::string_view word) { return name.starts_with(word); }) &&
            has_word([&](std::string_view word) { return name.ends_with(word); }));
}

bool Vocabulary::may_use_any(std::span<const std::string_view> names) const {
    return std::ranges::any_of(names, [&](std::string_view name) { return may_use(name); });
}

bool Vocabulary::may_use_name_with(std::string_view part) const {
    return unknown_ || std::ranges::any_of(words_, [&](std::string_view word) { return word.find(part) != word.npos; });
}

Outline::Outline(const Source& source) : source_(source), tokens_(tokenize(source.text)) {
    read_macros();
    std::set<std::string_view> kernel_words{"kernel", "__kernel"};
    for (const auto& [name, replacement] : macros_)
        if (std::ranges::any_of(replacement,
                                [](const Token& token) { return token == "kernel" || token == "__kernel"; }))
            kernel_words.insert(name);
    find_rewritable(find_definitions(tokens_, kernel_words));

    shared_.unknown_ = !source.complete || splits_a_word(source.text);
    learn(tokenize(source.options), shared_);
    const Token* next = tokens_.data();
    for (const Definition& definition : rewritable_) {
        if (definition.body.empty())
            continue;
        learn({next, definition.parameters.data()}, shared_);
        next = &definition.body.back() + 1;
    }
    learn({next, tokens_.data() + tokens_.size()}, shared_);
}

void Outline::read_macros() {
    for (const Token& token : tokens_)
        if (token.kind == Token::Kind::directive)
            if (const Directive directive(token); directive.name == "define")
                macros_.emplace(directive.operand(0), directive.operands);
}

// A call that hides from this scan makes the rewritten program fail to compile, which is safe too.
void Outline::find_rewritable(std::vector<Definition> found) {
    std::map<std::string_view, int> calls;
    const auto count_calls = [&](Tokens code) {
        for (std::size_t i = 1; i < code.size(); ++i)
            if (code[i] == "(")
                ++calls[code[i - 1].text];
    };
    count_calls(tokens_);
    for (const auto& macro : macros_)
        count_calls(macro.second);
    for (const Definition& definition : found)
        --calls[definition.name];
    std::erase_if(found, [&](const Definition& each) { return calls[each.name] != 0 || macros_.contains(each.name); });
    rewritable_ = std::move(found);
}

void Outline::learn(Tokens code, Vocabulary& vocabulary) const {
    for (std::vector<Tokens> unread{code}; !unread.empty();) {
        const Tokens next = unread.back();
        unread.pop_back();
        for (const Token& token : next) {
            const bool first_paste = token == "##" && !std::exchange(vocabulary.pastes_, true);
            if (!first_paste && (token.kind != Token::Kind::word || !vocabulary.words_.insert(token.text).second))
                continue;
            // Pasting can spell the name of any macro.
            auto [macro, end] =
                first_paste ? std::pair(macros_.begin(), macros_.end()) : macros_.equal_range(token.text);
            for (; macro != end; ++macro)
                unread.emplace_back(macro->second);
        }
    }
}

Vocabulary Outline::vocabulary_of(std::string_view kernel) const {
    Vocabulary vocabulary = shared_;
    // A kernel that is not found by its name may be any of them, renamed by a macro.
    const bool found = std::ranges::find(rewritable_, kernel, &Definition::name) != rewritable_.end();
    for (const Definition& definition : rewritable_) {
        if (definition.name == kernel || !found) {
            learn(definition.parameters, vocabulary);
            learn(definition.body, vocabulary);
        }
    }
    return vocabulary;
}

} // namespace clfleet::kernel
