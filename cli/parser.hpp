#pragma once

#include "command.hpp"

#include <optional>
#include <string>
#include <vector>

namespace clfleet::cli {

/// What a command line asks for.
struct Request {
    /// With its arguments stored and checked. Null if there is only `reply` to print: help, or the version.
    Command* command = nullptr;
    std::string reply;
    std::optional<unsigned> ranks;
    std::optional<std::string> devices;
    std::optional<std::string> trace;
};

/// Throws UsageError.
[[nodiscard]] Request parse(std::vector<std::string> arguments);

} // namespace clfleet::cli
