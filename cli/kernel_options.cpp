#include "kernel_options.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::cli {

void CompilerOptions::declare(Options& options) {
    options.value("-D", "NAME=VALUE", definitions_, "Define a macro");
    options.value("-I", "DIR", folders_, "Look for included files here");
}

std::string CompilerOptions::text() const {
    std::string text;
    for (const std::string& definition : definitions_) {
        if (definition.empty() || definition.find_first_of(" \t\r\n\"") != std::string::npos)
            throw UsageError(fmt::format("-D takes NAME=VALUE without spaces or quotes, not '{}'", definition));
        text += fmt::format("-D{} ", definition);
    }
    for (const std::string& folder : folders_) {
        if (folder.find('"') != std::string::npos)
            throw UsageError(fmt::format("-I takes a folder without quotes in its name, not '{}'", folder));
        text += fmt::format("-I \"{}\" ", folder);
    }
    return text;
}

Range parse_range(const std::string& text, std::string_view option) {
    Range range;
    for (const std::string_view number : split(text, ',')) {
        const auto extent = parse_number<Index>(number, option);
        if (extent < 1 || range.dimensions == std::ssize(range.extents))
            throw UsageError(fmt::format("{} takes one to three positive numbers, not '{}'", option, text));
        range.extents[range.dimensions++] = extent;
    }
    return range;
}

} // namespace clfleet::cli
