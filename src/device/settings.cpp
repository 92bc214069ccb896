#include <clfleet/error.hpp>
#include <clfleet/settings.hpp>

#include "device/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace clfleet {
namespace {

// Each parser throws an Error that says what it takes.

void parse(std::string_view text, std::string& value) {
    value = text;
}

void parse(std::string_view text, bool& value) {
    const std::string word = device::normalized(text);
    value = word == "1" || word == "true" || word == "yes" || word == "on";
    if (!value && word != "0" && word != "false" && word != "no" && word != "off")
        throw Error("0 or 1");
}

void parse(std::string_view text, unsigned& value) {
    const std::optional<unsigned> whole = device::number<unsigned>(device::normalized(text));
    if (!whole)
        throw Error("a whole number, 0 or more");
    value = *whole;
}

void parse(std::string_view text, Check& value) {
    const std::string word = device::normalized(text);
    if (word != "sampled" && word != "all" && word != "off")
        throw Error("sampled, all or off");
    value = word == "all" ? Check::all : word == "off" ? Check::off : Check::sampled;
}

void parse(std::string_view text, Bytes& value) {
    const std::string word = device::normalized(text);
    const std::size_t digits = std::min(word.find_first_not_of("0123456789."), word.size());
    const std::optional<double> amount = device::number<double>(word.substr(0, digits));
    const std::string unit = device::normalized(word.substr(digits));
    const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
    const bool known = power <= 4 && (unit.size() <= 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
    const double bytes = amount && known ? std::ldexp(*amount, static_cast<int>(10 * power)) : -1;
    if (bytes < 0 || bytes >= 0x1p63)
        throw Error("a size such as 500M or 8G");
    value.count = static_cast<std::uint64_t>(bytes);
}

void parse(std::string_view text, std::vector<double>& values) {
    for (const std::string& item : device::list_items(text)) {
        const std::optional<double> value = device::number<double>(item);
        if (!value)
            throw Error("numbers separated by commas, such as 3,1");
        values.push_back(*value);
    }
}

template <class T>
void read_variable(const char* variable, T& value) {
    const char* text = std::getenv(variable);
    try {
        if (text && *text)
            parse(text, value);
    } catch (const Error& wanted) {
        throw Error(fmt::format("{} is '{}', but takes {}.", variable, text, wanted.what()));
    }
}

} // namespace

Settings Settings::from_environment() {
    Settings settings;
#define CLFLEET_SETTING(type, field, variable, initial, help) read_variable(#variable, settings.field);
#include <clfleet/settings.def>
    return settings;
}

std::string Settings::help() {
    std::string lines;
#define CLFLEET_SETTING(type, field, variable, initial, help) lines += fmt::format("  {:<20}{}\n", #variable, help);
#include <clfleet/settings.def>
    return lines;
}

} // namespace clfleet
