#pragma once

#include "stencil/problem.hpp"

namespace clfleet::stencil {

inline constexpr int longest_reach = 4;

/// The text without a byte-order mark, and with every line ended by '\n'. Throws Error if it is far too long.
std::string tidy_rule(std::string_view text, std::string_view origin);

/// Throws Error unless a rule can call a field or a parameter by this name.
void check_name(std::string_view name);

/// Resolves `problem.text` against the problem's fields and axes. Throws an Error that points into the text.
Rule parse_rule(const Problem& problem);

/// The compiler's first complaint about the rule, pointing into the user's text; its whole log if it has none.
std::string explain_build_failure(const Problem& problem, std::string_view log);

/// What compilers are told the rule's file is called.
inline constexpr std::string_view rule_file = "clfleet-rule";

} // namespace clfleet::stencil
