#include "run_syntax.hpp"

#include "options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace clfleet::cli {
namespace {

/// A file's name may hold colons, up to its ".npy".
std::size_t file_name_length(const std::string& text) {
    const std::size_t ending = lower_case(text + ':').rfind(".npy:");
    return ending != std::string::npos ? ending + 4 : std::min(text.find(':'), text.size());
}

/// Each modifier's number, or 1 where it has none.
class Modifiers {
public:
    Modifiers(std::string_view text, std::string argument) : argument_(std::move(argument)) {
        if (!text.empty())
            for (const std::string_view word : split(text.substr(1), ':'))
                add(word);
        refuse_two_of({"own", "per-group", "all", "sum", "min", "max"});
        refuse_two_of({"halo", "periodic", "all", "sum", "min", "max"});
        refuse_two_of({"axis", "flat"});
        refuse_two_of({"axis", "sum", "min", "max"});
        refuse_two_of({"scatter", "sum", "min", "max"});
    }

    [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }

    [[nodiscard]] std::optional<Reduction> reduction() const {
        return has("sum") ? sum : has("min") ? minimum : has("max") ? std::optional(maximum) : std::nullopt;
    }

    [[nodiscard]] std::optional<Window> window() const {
        if (given_.empty() || reduction())
            return {};
        if (has("all") || (has("scatter") && given_.size() == 1U + has("flat")))
            return all;
        Window result = has("per-group") ? per_group(number("per-group", 1)) : own(number("own", 1));
        result.wraps = has("periodic");
        return result.widen(number("halo", number("periodic", 0))).along(number("axis", 0));
    }

private:
    void add(std::string_view word) {
        static const std::map<std::string_view, int> least_numbers{
            {"own", 1}, {"per-group", 1}, {"halo", 0}, {"periodic", 0}, {"axis", 0}};
        static constexpr std::array plain{"own", "all", "flat", "scatter", "sum", "min", "max"};
        const std::size_t equals = word.find('=');
        const std::string name = lower_case(trimmed(word.substr(0, equals)));
        const bool has_number = equals != word.npos;
        if (has_number ? !least_numbers.contains(name) : std::ranges::count(plain, name) == 0)
            throw UsageError(fmt::format("'{}' of argument '{}' is none of the modifiers own[=K], per-group=K, halo=R, "
                                         "periodic=R, all, axis=A, flat, scatter, sum, min and max",
                                         word, argument_));
        const int value = has_number ? parse_number<int>(word.substr(equals + 1), name) : 1;
        if (has_number)
            require_at_least(least_numbers.at(name), value, name);
        if (!given_.emplace(name, value).second)
            throw UsageError(fmt::format("argument '{}' has the modifier {} twice", argument_, name));
    }

    void refuse_two_of(std::initializer_list<std::string_view> rivals) const {
        std::string_view first;
        for (const std::string_view name : rivals) {
            if (has(name) && !first.empty())
                throw UsageError(fmt::format("argument '{}' cannot have both {} and {}", argument_, first, name));
            first = has(name) ? name : first;
        }
    }

    [[nodiscard]] int number(std::string_view name, int otherwise) const {
        return has(name) ? given_.find(name)->second : otherwise;
    }

    std::string argument_;
    std::map<std::string, int, std::less<>> given_;
};

} // namespace

FileOption::FileOption(Access given, const std::string& text) : direction(given) {
    const char* option = direction == Access::in ? "--in" : direction == Access::out ? "--out" : "--inout";
    std::tie(name, file) = split_assignment(text, option);
    const std::size_t length = file_name_length(file);
    const Modifiers modifiers(std::string_view(file).substr(length), name);
    file.resize(length);
    window = modifiers.window();
    reduction = modifiers.reduction();
    flat = modifiers.has("flat");
    scatters = modifiers.has("scatter");
    if (file.empty())
        throw UsageError(fmt::format("{} takes ARG=FILE.npy[:MODIFIER]..., not '{}'", option, text));
    if (direction == Access::in && (reduction || scatters))
        throw UsageError(fmt::format("argument '{}' is reduced or scattered, so give it with --out or --inout", name));
}

Shape parse_shape(const std::string& text) {
    std::vector<Index> extents;
    for (const std::string_view extent : split(text, ','))
        extents.push_back(parse_number<Index>(extent, "an extent of --shape"));
    try {
        return Shape(extents);
    } catch (const Error& error) {
        throw UsageError(fmt::format("--shape {}: {}", text, error.what()));
    }
}

} // namespace clfleet::cli
