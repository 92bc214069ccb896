#include "command.hpp"

#include <clfleet/files.hpp>

#include <fmt/core.h>

namespace clfleet::cli {

std::vector<CommandEntry>& commands() {
    static std::vector<CommandEntry> registered;
    return registered;
}

void print(std::string_view text) {
    write_file("-", text.size(), [&](Output& output) { output.write(0, std::as_bytes(std::span(text))); });
}

std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view option) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size())
        throw UsageError(fmt::format("{} takes NAME=VALUE, not '{}'", option, text));
    return {text.substr(0, equals), text.substr(equals + 1)};
}

} // namespace clfleet::cli
