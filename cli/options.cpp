#include "options.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::cli {

void require_at_least(std::int64_t least, std::int64_t value, std::string_view name) {
    if (value < least)
        throw UsageError(fmt::format("{} must be at least {}, not {}", name, least, value));
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
        end = std::min(text.find(separator, start), text.size());
        parts.push_back(trimmed(text.substr(start, end - start)));
    }
    return parts;
}

std::pair<std::string, std::string> split_assignment(std::string_view text, std::string_view option) {
    const std::size_t equals = text.find('=');
    const std::string_view name = trimmed(text.substr(0, equals));
    const std::string_view value = equals == text.npos ? "" : trimmed(text.substr(equals + 1));
    if (name.empty() || value.empty())
        throw UsageError(fmt::format("{} takes NAME=VALUE, not '{}'", option, text));
    return {std::string(name), std::string(value)};
}

} // namespace clfleet::cli
