// The arrays that --in, --out and --inout of `clfleet run` make.
#pragma once

#include "run_syntax.hpp"

#include <clfleet/fleet.hpp>

#include <optional>
#include <string>

namespace clfleet::cli {

/// Returns `array`, which is the option's file. Throws Error, naming both types, if the parameter cannot take it.
[[nodiscard]] AnyArray checked_input(AnyArray array, const FileOption& option, const Parameter& parameter);

/// Zeros, or a reduction's identity. A vector's lanes are a last axis, unless `stored` is as large as the vector.
[[nodiscard]] AnyArray make_output(const Fleet& fleet, const FileOption& option, const Parameter& parameter,
                                   const Range& global, std::optional<ElementType> stored);

/// What the kernel does to `array`, which is the option's as its file holds it.
[[nodiscard]] Use declare_use(const FileOption& option, const Parameter& parameter, const AnyArray& array);

} // namespace clfleet::cli
