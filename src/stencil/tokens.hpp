#pragma once

#include <clfleet/error.hpp>

#include <string_view>
#include <vector>

namespace clfleet::stencil {

/// A rule as the user wrote it.
struct RuleText {
    std::string_view text;
    std::string_view origin;

    /// `origin:line:column: message`, then that line with a caret under `place`, which is part of `text`.
    [[nodiscard]] Error error(std::string_view place, std::string_view message) const;
    /// The place at a line and column that count from 1, or the nearest one.
    [[nodiscard]] std::string_view at(std::size_t line, std::size_t column) const;
};

/// The names, numbers, literals and single signs of the text, as parts of it, and then an empty token at their end.
/// Throws Error for an open comment or literal, a stray character, or brackets that do not pair up.
std::vector<std::string_view> tokenize(const RuleText& rule);

bool is_identifier(std::string_view word);

} // namespace clfleet::stencil
