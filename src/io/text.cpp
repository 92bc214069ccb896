#include "io/text.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

namespace clfleet::io {

std::string plain_text(std::string_view text, std::string_view name) {
    text = text.substr(0, text.find_last_not_of('\0') + 1);
    if (text.find('\0') != text.npos)
        throw Error(fmt::format("'{}' holds NUL bytes, so it is binary or UTF-16. Save OpenCL C as UTF-8.", name));
    if (text.starts_with("\xEF\xBB\xBF"))
        text.remove_prefix(3);
    std::string lines;
    for (std::size_t end = 0; (end = text.find('\r')) != text.npos;) {
        lines.append(text.substr(0, end)) += '\n';
        text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
    }
    lines += text;
    return lines;
}

std::string printable(std::string_view text, std::size_t longest) {
    std::string shown(text.substr(0, longest));
    for (char& letter : shown)
        letter = (letter >= ' ' && letter <= '~') || letter == '\t' ? letter : '?';
    return shown;
}

} // namespace clfleet::io
