// How a command declares its arguments. CLI11 does the parsing, behind parser.cpp, because it is slow to compile.
#pragma once

#include <clfleet/error.hpp>

#include <charconv>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::cli {

/// A mistake in the command line: the exit status is 2.
class UsageError : public Error {
public:
    using Error::Error;
};

/// Without the white space round it.
[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
/// The trimmed parts of `text` between separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// All of `text` as a decimal number; a real one may end in C's `f`. Throws UsageError, naming `what`, if it is none or
/// does not fit.
template <class Number>
[[nodiscard]] Number parse_number(std::string_view text, std::string_view what) {
    std::string_view digits = trimmed(text);
    if (digits.starts_with('+') && !digits.starts_with("+-"))
        digits.remove_prefix(1);
    if (std::is_floating_point_v<Number> && (digits.ends_with('f') || digits.ends_with('F')))
        digits.remove_suffix(1);
    Number value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc{} && end == digits.data() + digits.size() && std::isfinite(value))
        return value;
    const char* kind = std::is_unsigned_v<Number> ? "a whole number, 0 or more" : "a whole number";
    if (std::is_floating_point_v<Number>)
        kind = "a finite number";
    if (error == std::errc::result_out_of_range)
        kind = "a number within its type's range";
    throw UsageError(std::string(what) + " must be " + kind + ", not '" + std::string(text) + "'");
}

/// Throws UsageError if the option `name` is below `least`.
void require_at_least(std::int64_t least, std::int64_t value, std::string_view name);

/// Splits "NAME=VALUE" at its first '=', and trims both. Throws UsageError, naming `option`, if either side is empty.
[[nodiscard]] std::pair<std::string, std::string> split_assignment(std::string_view text, std::string_view option);

struct Option {
    std::string names;       ///< "-o,--output", or "STEPS" for a positional argument.
    std::string placeholder; ///< "FILE", as the help shows the value. Empty for a flag or a positional argument.
    std::string help;
    std::function<void(const std::string&)> take; ///< Called for each value, in order. May throw UsageError.
    bool repeatable = false;
    bool is_required = false;

    void required() { is_required = true; }
};

/// A target is a string, a number, or a std::optional or (to let the option repeat) a std::vector of either.
/// It keeps its value if the option is not given, and must outlive the parsing.
class Options {
public:
    template <class Target>
    Option& value(const std::string& names, const std::string& placeholder, Target& target, const std::string& help) {
        const std::string what = names.substr(names.rfind(',') + 1);
        const auto take = [&target, what](const std::string& text) { store(target, text, what); };
        constexpr bool repeatable = requires {
            target.emplace_back();
        };
        return list_.emplace_back(Option{names, placeholder, help, take, repeatable});
    }

    template <class Target>
    Option& positional(const std::string& name, Target& target, const std::string& help) {
        return value(name, "", target, help);
    }

    void flag(const std::string& names, bool& target, const std::string& help) {
        list_.push_back({names, "", help, [&target](const std::string&) { target = true; }});
    }

    [[nodiscard]] const std::vector<Option>& list() const { return list_; }

private:
    template <class Target>
    static void store(Target& target, const std::string& text, std::string_view what) {
        if constexpr (std::is_arithmetic_v<Target>)
            target = parse_number<Target>(text, what);
        else if constexpr (requires { target.emplace_back(); })
            store(target.emplace_back(), text, what);
        else if constexpr (requires { target.has_value(); })
            store(target.emplace(), text, what);
        else
            target = text;
    }

    std::vector<Option> list_;
};

} // namespace clfleet::cli
