#include "stencil/tokens.hpp"

#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::stencil {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";
/// Clang's own limit is 256.
constexpr std::size_t deepest_nesting = 200;
/// Clang recurses for each operator, and crashes when its stack runs out.
constexpr std::size_t longest_statement = 40'000;

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word_part(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// The length of the white space or comment that `rest` starts with.
std::size_t gap_length(const RuleText& rule, std::string_view rest) {
    if (rest.starts_with("//")) {
        std::size_t end = rest.find('\n');
        while (end != none && rest[rest.find_last_not_of(" \t", end - 1)] == '\\')
            end = rest.find('\n', end + 1);
        return std::min(end, rest.size());
    }
    if (rest.starts_with("/*")) {
        const std::size_t end = rest.find("*/", 2);
        if (end == none)
            throw rule.error(rest, "this comment is never closed");
        return end + 2;
    }
    if (rest.starts_with("\\\n"))
        return 2;
    return std::min(rest.find_first_not_of(" \t\n\v\f"), rest.size());
}

std::size_t literal_length(const RuleText& rule, std::string_view rest) {
    for (std::size_t i = 1; i < rest.size() && rest[i] != '\n'; i += rest[i] == '\\' ? 2 : 1)
        if (rest[i] == rest[0])
            return i + 1;
    throw rule.error(rest, "this quotation is never closed");
}

std::size_t token_length(const RuleText& rule, std::string_view rest) {
    if (rest[0] == '"' || rest[0] == '\'')
        return literal_length(rule, rest);
    if (rest[0] < '!' || rest[0] > '~' || std::string_view("\\$@`").find(rest[0]) != none)
        throw rule.error(rest, "OpenCL C has no such character; retype it if it was pasted from a document");
    const bool number = is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]));
    if (!number && !is_word_part(rest[0]))
        return 1;
    const auto continues = [&](std::size_t i) {
        const bool exponent_sign = (rest[i] == '+' || rest[i] == '-') && (rest[i - 1] == 'e' || rest[i - 1] == 'E');
        return is_word_part(rest[i]) || (number && (rest[i] == '.' || exponent_sign));
    };
    std::size_t length = 1;
    while (length < rest.size() && continues(length))
        ++length;
    return length;
}

void check_brackets(const RuleText& rule, const std::vector<std::string_view>& tokens) {
    std::vector<std::string_view> open;
    for (const std::string_view token : tokens) {
        if (openers.find(token[0]) != none) {
            open.push_back(token);
            if (open.size() > deepest_nesting)
                throw rule.error(token, fmt::format("brackets nest more than {} deep", deepest_nesting));
        } else if (const std::size_t kind = closers.find(token[0]); kind != none) {
            if (open.empty() || open.back()[0] != openers[kind])
                throw rule.error(token, fmt::format("this '{}' has no '{}' to close", token, openers[kind]));
            open.pop_back();
        }
    }
    if (!open.empty())
        throw rule.error(open.back(), fmt::format("this '{}' is never closed", open.back()));
}

void check_lengths(const RuleText& rule, const std::vector<std::string_view>& tokens) {
    std::size_t in_statement = 0;
    std::size_t signs = 0;
    for (const std::string_view token : tokens) {
        in_statement = token == ";" ? 0 : in_statement + 1;
        signs = std::string_view("+-!~*&").find(token[0]) == none ? 0 : signs + 1;
        if (signs > deepest_nesting)
            throw rule.error(token, fmt::format("more than {} signs follow each other", deepest_nesting));
        if (in_statement > longest_statement)
            throw rule.error(token, fmt::format("a statement may have at most {} names, numbers and signs: split it",
                                                longest_statement));
    }
}

} // namespace

Error RuleText::error(std::string_view place, std::string_view message) const {
    constexpr std::size_t context = 80;
    const std::string_view before = text.substr(0, place.data() - text.data());
    const std::size_t column = before.size() - (before.rfind('\n') + 1);
    const std::string_view lead = before.substr(before.size() - std::min(column, context));
    const std::string_view rest = text.substr(before.size(), context);
    std::string indent(lead);
    std::replace_if(
        indent.begin(), indent.end(), [](char c) { return c != '\t'; }, ' ');
    return Error(fmt::format(
        "{}:{}:{}: {}\n    {}{}\n    {}^", origin, std::count(before.begin(), before.end(), '\n') + 1, column + 1,
        message, io::printable(lead, context), io::printable(rest.substr(0, rest.find('\n')), context), indent));
}

std::string_view RuleText::at(std::size_t line, std::size_t column) const {
    std::string_view rest = text;
    for (; line > 1; --line) {
        if (rest.find('\n') == none)
            return rest.substr(rest.size());
        rest.remove_prefix(rest.find('\n') + 1);
    }
    return rest.substr(std::min({column - 1, rest.find('\n'), rest.size()}));
}

std::vector<std::string_view> tokenize(const RuleText& rule) {
    std::vector<std::string_view> tokens;
    for (std::string_view rest = rule.text; !rest.empty();) {
        std::size_t length = gap_length(rule, rest);
        if (length == 0) {
            length = token_length(rule, rest);
            tokens.push_back(rest.substr(0, length));
        }
        rest.remove_prefix(length);
    }
    check_brackets(rule, tokens);
    check_lengths(rule, tokens);
    tokens.push_back(tokens.empty() ? rule.text.substr(0, 0) : tokens.back().substr(tokens.back().size()));
    return tokens;
}

bool is_identifier(std::string_view word) {
    return !word.empty() && !is_digit(word[0]) && std::all_of(word.begin(), word.end(), is_word_part);
}

} // namespace clfleet::stencil
