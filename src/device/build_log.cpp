#include "device/build_log.hpp"

#include <fmt/core.h>

#include <charconv>
#include <iomanip>
#include <sstream>

namespace clfleet::device {
namespace {

/// "file:line" for a line of `source`, by the #line directives before it; empty if there is none.
std::string place_of(std::string_view source, long line) {
    std::string file;
    long shift = 0;
    std::istringstream lines{std::string(source)};
    std::string text;
    for (long number = 1; number < line && std::getline(lines, text); ++number) {
        if (!text.starts_with("#line "))
            continue;
        std::istringstream directive(text.substr(text.find(' ')));
        directive.imbue(std::locale::classic());
        directive >> shift >> std::quoted(file);
        shift -= number + 1;
    }
    return file.empty() ? file : fmt::format("{}:{}", file, line + shift);
}

} // namespace

std::string with_source_places(std::string log, std::string_view source) {
    constexpr std::string_view prefix = "<kernel>:";
    constexpr int most_places = 100; // each costs a pass over the source
    std::size_t at = 0;
    for (int count = 0; count < most_places && (at = log.find(prefix, at)) != log.npos; ++count, ++at) {
        long line = 0;
        const char* end = std::from_chars(log.data() + at + prefix.size(), log.data() + log.size(), line).ptr;
        if (const std::string place = place_of(source, line); !place.empty())
            log.replace(at, end - (log.data() + at), place);
    }
    return log;
}

} // namespace clfleet::device
