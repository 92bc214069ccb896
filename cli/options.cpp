#include "options.hpp"

#include <fmt/core.h>

namespace clfleet::cli {

void require_at_least(std::int64_t least, std::int64_t value, std::string_view name) {
    if (value < least)
        throw UsageError(fmt::format("{} must be at least {}, not {}", name, least, value));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
        parts.push_back(text.substr(start, text.find(separator, start) - start));
    return parts;
}

std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view option) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size())
        throw UsageError(fmt::format("{} takes NAME=VALUE, not '{}'", option, text));
    return {text.substr(0, equals), text.substr(equals + 1)};
}

} // namespace clfleet::cli
