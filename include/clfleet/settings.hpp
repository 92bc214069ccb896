#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clfleet {

enum class Check : std::uint8_t { sampled, all, off };

struct Bytes {
    std::uint64_t count = 0;
};

/// How a fleet is set up; settings.def describes the fields. Rank 0's `check`, `weights`, `trace` and `patience` hold
/// for all ranks.
struct Settings {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CLFLEET_SETTING(type, field, variable, initial, help) type field = initial;
#include <clfleet/settings.def>

    /// The defaults, overridden by the CLFLEET_* variables. Throws Error for a bad value.
    static Settings from_environment();
    /// A line for each variable.
    static std::string help();
};

} // namespace clfleet
