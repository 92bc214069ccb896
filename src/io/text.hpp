// Text from files that anyone may have written.
#pragma once

#include <string>
#include <string_view>

namespace clfleet::io {

/// Without a byte order mark, and with "\n" for every kind of line end. Throws Error, naming `name`, for NUL bytes
/// anywhere but at the end.
[[nodiscard]] std::string plain_text(std::string_view text, std::string_view name);

/// For a message: the first `longest` bytes, with '?' for any that is neither printable ASCII nor a tab.
[[nodiscard]] std::string printable(std::string_view text, std::size_t longest);

} // namespace clfleet::io
