// The arrays of `clfleet run`: what --in, --out and --inout say, and the arrays that they make.
#pragma once

#include <clfleet/fleet.hpp>

#include <optional>
#include <string>

namespace clfleet::cli {

/// ARG=FILE.npy[:MODIFIER]...
struct FileOption {
    /// `given` is Access::in, out or inout. Throws UsageError for modifiers that are unknown or do not go together.
    FileOption(Access given, const std::string& text);

    Access direction;
    std::string name;
    std::string file;
    /// Nothing for a bare argument or a reduction.
    std::optional<Window> window;
    std::optional<Reduction> reduction;
    bool flat = false;
    bool scatters = false;
    /// From --shape, in the kernel's elements.
    std::optional<Shape> shape;
};

/// "A[,B]...". Throws UsageError.
[[nodiscard]] Shape parse_shape(const std::string& text);

/// Returns `array`, which is the option's file. Throws Error, naming both types, if the parameter cannot take it.
[[nodiscard]] AnyArray checked_input(AnyArray array, const FileOption& option, const Parameter& parameter);

/// Zeros, or a reduction's identity. A vector's lanes are a last axis, unless `stored` is as large as the vector.
[[nodiscard]] AnyArray make_output(const Fleet& fleet, const FileOption& option, const Parameter& parameter,
                                   const Range& global, std::optional<ElementType> stored);

/// What the kernel does to `array`, which is the option's as its file holds it.
[[nodiscard]] Use declare_use(const FileOption& option, const Parameter& parameter, const AnyArray& array);

} // namespace clfleet::cli
