#pragma once

#include "kernel/outline.hpp"

#include <clfleet/shape.hpp>

#include <array>
#include <compare>
#include <optional>

namespace clfleet::kernel {

/// What work_items.cl needs to know of a launch when no parameter can tell it. It explains the fields.
struct BuiltInRange {
    int dimensions = 1;
    int carried = -1;
    std::array<Index, 3> base{};
    std::array<Index, 3> size{};
    std::array<Index, 3> offset{};

    auto operator<=>(const BuiltInRange&) const = default;
};

/// One way to rewrite a program.
struct Variant {
    std::optional<BuiltInRange> range;
    /// printf prints nothing.
    bool silent = false;

    auto operator<=>(const Variant&) const = default;
};

/// For each kernel to rewrite, the names of the `global` pointers to shift.
using Pointers = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Whether the work-item functions need a BuiltInRange, since code outside the kernels' own bodies calls them.
bool needs_built_in_range(const Outline& outline);

/// The name of the parameter that `with_placeholders` adds.
inline constexpr std::string_view placeholder = "clfleet_placeholder";

/// The program with one parameter for each rewritable kernel that has none; empty if there is no such kernel.
std::string with_placeholders(const Outline& outline);

/// The program, on the same lines as before, with hidden parameters after those of its rewritable kernels: a `long` for
/// each of `pointers`, then the range as a `ulong16`. Each pointer is moved back by so many bytes in the kernel's own
/// body: through a wrapper kernel, PoCL would get `local` arrays wrong.
std::string rewrite(const Outline& outline, const Pointers& pointers, const Variant& variant);

} // namespace clfleet::kernel
