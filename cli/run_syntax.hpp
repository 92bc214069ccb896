// What --in, --out, --inout and --shape of `clfleet run` say.
#pragma once

#include <clfleet/use.hpp>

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

} // namespace clfleet::cli
