#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::device {

/// In lower case, without the white space round it.
inline std::string normalized(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    std::string word(text.substr(0, text.find_last_not_of(space) + 1));
    for (char& letter : word)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return word;
}

/// The normalized items between commas.
inline std::vector<std::string> list_items(std::string_view text) {
    std::vector<std::string> items;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
        end = std::min(text.find(',', start), text.size());
        items.push_back(normalized(text.substr(start, end - start)));
    }
    return items;
}

/// Nothing unless all of `text` is one number.
template <class T>
std::optional<T> number(std::string_view text) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

} // namespace clfleet::device
