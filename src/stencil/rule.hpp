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
/// `source` is what it compiled.
std::string explain_build_failure(const Problem& problem, std::string_view source, std::string_view log);

/// The line before the rule's text in a kernel's source. NVIDIA's messages take no notice of #line.
inline constexpr std::string_view rule_marker = "\n// The rule:\n";

} // namespace clfleet::stencil
