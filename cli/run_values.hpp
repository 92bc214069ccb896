// The values of `clfleet run`, whose types are known only once the kernel is compiled.
#pragma once

#include <clfleet/kernel.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace clfleet::cli {

/// The parts of `text` between separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// The bytes of a number, or of a vector with commas between its lanes. Throws UsageError if `text` is no such value.
[[nodiscard]] std::string parse_value(std::string_view text, const Parameter& parameter);

/// The bytes of the type's highest or lowest number, which for reals is infinite.
[[nodiscard]] std::string extreme_value(ElementType type, bool highest, std::string_view name);

} // namespace clfleet::cli
