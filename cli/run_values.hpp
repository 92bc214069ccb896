// The values of `clfleet run`, whose types are known only once the kernel is compiled.
#pragma once

#include <clfleet/kernel.hpp>

#include <string>
#include <string_view>

namespace clfleet::cli {

/// The bytes of a number, or of a vector with commas between its lanes. Throws UsageError if `text` is no such value.
[[nodiscard]] std::string parse_value(std::string_view text, const Parameter& parameter);

/// The bytes of a minimum's or a maximum's identity. Throws UsageError, naming the argument, if the type has none.
[[nodiscard]] std::string identity_bytes(ElementType type, Reduction how, std::string_view name);

} // namespace clfleet::cli
