#include "stencil/rule.hpp"

#include "io/text.hpp"
#include "stencil/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace clfleet::stencil {
namespace {

bool among(std::string_view word, std::string_view spaced_words) {
    return spaced_words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

/// Roughly how many instructions a token stands for.
int cost_of(std::string_view token, std::string_view following) {
    if (token == "/" || token == "%")
        return 10;
    if (token.size() == 1 && std::string_view("+-*<>?^").find(token[0]) != std::string_view::npos)
        return 1;
    if (following != "(" || !is_identifier(token) || token.starts_with("as_") || among(token, " fabs saturate return "))
        return 0;
    const bool simple = among(token, " if fma mad min max fmin fmax clamp select abs floor ceil ");
    return simple || token.starts_with("native_") || token.starts_with("convert_") ? 1 : 20;
}

bool sees_width(std::string_view token) {
    return among(token, " abs abs_diff add_sat sub_sat mad_sat mul_hi mad_hi rotate clz ctz popcount upsample sizeof "
                        "typeof __typeof__ as_char as_uchar as_short as_ushort as_char2 as_uchar2 as_half ");
}

class Parser {
public:
    explicit Parser(const Problem& problem)
        : problem_(problem), source_{problem.text, problem.origin}, tokens_(tokenize(source_)) {}

    Rule parse() {
        rule_.code = problem_.text;
        for (int field = 0; field < problem_.field_count(); ++field)
            if (problem_.fields[field].evolves())
                rule_.taps.push_back({field});
        while (!peek().empty())
            read_token();
        choose_form();
        return rule_;
    }

private:
    [[nodiscard]] std::string_view peek() const { return tokens_[position_]; }

    std::string_view take() { return peek().empty() ? peek() : tokens_[position_++]; }

    bool take_if(std::string_view wanted) { return peek() == wanted && !take().empty(); }

    /// Writes `name` over the tokens from `first` to the last one taken. Nothing else moves, so the compiler's lines
    /// and columns are the user's.
    void overwrite(std::string_view first, std::string_view name) {
        const std::string_view last = tokens_[position_ - 1];
        const auto begin = rule_.code.begin() + (first.data() - source_.text.data());
        const auto end = begin + (last.data() + last.size() - first.data());
        if (std::find(begin, end, '\n') - begin < std::ssize(name))
            throw source_.error(first, "write this reference on one line");
        std::replace_if(
            begin, end, [](char c) { return c != '\n'; }, ' ');
        std::copy(name.begin(), name.end(), begin);
    }

    void read_token() {
        const std::string_view token = take();
        if (token == ".") {
            take(); // A member, whatever its name.
        } else if (token == "#") {
            read_directive();
        } else if (const int field = problem_.find_field(token); field >= 0) {
            read_tap(token, field);
        } else if (token == "next" && take_if(".")) {
            read_assignment(token);
        } else if ((token == "coord" || token == "extent") && take_if("(")) {
            read_axis(token);
        } else if (token == "step" && peek() != "(") {
            overwrite(token, "_t");
        } else {
            returns_ = returns_ || token == "return";
            rule_.sees_widths = rule_.sees_widths || sees_width(token);
            rule_.cost += cost_of(token, peek());
        }
    }

    void read_directive() {
        if (peek() == "include" || peek() == "line")
            throw source_.error(peek(), fmt::format("a rule cannot use #{}", peek()));
        if (take_if("define") && is_identifier(peek()))
            rule_.macros.emplace_back(take());
    }

    int read_number(std::string_view complaint) {
        const bool negative = take_if("-");
        if (!negative)
            take_if("+");
        const std::string_view digits = take();
        int value = 0;
        const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        if (failure != std::errc{} || end != digits.data() + digits.size())
            throw source_.error(digits, complaint);
        if (peek() != "," && peek() != ")")
            throw source_.error(peek(), complaint);
        return negative ? -value : value;
    }

    Offset read_offset(std::string_view name) {
        Offset offset{};
        int count = 0;
        do {
            const std::string_view place = peek();
            const int distance = read_number("an offset must be a plain whole number, such as -1");
            if (std::abs(distance) > longest_reach)
                throw source_.error(place, fmt::format("a rule reaches at most {} cells along an axis", longest_reach));
            if (count < problem_.axes)
                offset[axis_of(count, problem_.axes)] = distance;
            ++count;
        } while (take() == ",");
        if (count != problem_.axes)
            throw source_.error(name, fmt::format("'{}' is {}-D, so it takes {} offset{}, not {}", name, problem_.axes,
                                                  problem_.axes, problem_.axes == 1 ? "" : "s", count));
        return offset;
    }

    void read_tap(std::string_view name, int field) {
        const bool bare = !take_if("(");
        const Tap tap{field, bare ? Offset{} : read_offset(name)};
        const auto number = std::find(rule_.taps.begin(), rule_.taps.end(), tap) - rule_.taps.begin();
        if (number == std::ssize(rule_.taps))
            rule_.taps.push_back(tap);
        for (const Axis axis : every_axis)
            rule_.reach[axis] = std::max(rule_.reach[axis], std::abs(tap.offset[axis]));
        if (!bare)
            overwrite(name, fmt::format("_{}", number));
    }

    void read_assignment(std::string_view next) {
        const std::string_view name = take();
        const int field = problem_.find_field(name);
        if (field < 0 || problem_.fields[field].role != Role::updated)
            throw source_.error(name,
                                fmt::format("'{}' is not a field that the rule updates{}", io::printable(name, 40),
                                            field >= 0 && problem_.fields[field].evolves()
                                                ? ": each step sets it"
                                                : "; add it with field(), or with --field and --out"));
        assigns_ = true;
        overwrite(next, fmt::format("_{}[0]", static_cast<char>('a' + field)));
    }

    void read_axis(std::string_view function) {
        const std::string complaint =
            fmt::format("{}() takes the number of one axis, from 0 to {}", function, problem_.axes - 1);
        const std::string_view place = peek();
        const int axis = read_number(complaint);
        if (axis < 0 || axis >= problem_.axes || !take_if(")"))
            throw source_.error(place, complaint);
        overwrite(function, fmt::format("{}{}", function == "coord" ? "_" : "_n", "zyx"[axis_of(axis, problem_.axes)]));
    }

    void choose_form() {
        if (tokens_.size() == 1)
            throw source_.error(peek(), "the rule is empty");
        const auto updated = [](const Field& field) { return field.role == Role::updated; };
        if (!assigns_ && std::count_if(problem_.fields.begin(), problem_.fields.end(), updated) > 1)
            throw source_.error(tokens_[0], "a rule for several fields assigns each one: 'next.NAME = ...;'");
        rule_.form = assigns_ ? Rule::Form::assigns : returns_ ? Rule::Form::returns : Rule::Form::expression;
        const auto semicolon = std::find(tokens_.begin(), tokens_.end(), ";");
        if (rule_.form != Rule::Form::expression || semicolon == tokens_.end())
            return;
        if (!semicolon[1].empty())
            throw source_.error(peek(), "a rule of several statements must 'return' the cell's new value");
        overwrite(*semicolon, "");
    }

    const Problem& problem_;
    RuleText source_;
    std::vector<std::string_view> tokens_;
    std::size_t position_ = 0;
    Rule rule_;
    bool returns_ = false;
    bool assigns_ = false;
};

struct Complaint {
    int line = 0;
    int column = 0;
    std::string_view message;
};

/// Compilers write "FILE:1:2: error: text" or, like PoCL, "error: FILE:1:2: text". Anything else is on line 0.
Complaint read_complaint(std::string_view entry) {
    constexpr std::string_view label = "error: ";
    const char* end = entry.data() + entry.size();
    if (entry.find(label) == std::string_view::npos)
        return {};
    for (const char* colon = entry.data(); (colon = std::find(colon, end, ':')) != end; ++colon) {
        Complaint found;
        const char* next = std::from_chars(colon + 1, end, found.line).ptr;
        if (found.line > 0 && next != end && *next == ':')
            next = std::from_chars(next + 1, end, found.column).ptr;
        const std::size_t text = entry.find(": ", next - entry.data());
        if (found.column <= 0 || text == std::string_view::npos)
            continue;
        found.message = entry.substr(text + 2);
        found.message.remove_prefix(found.message.starts_with(label) ? label.size() : 0);
        return found;
    }
    return {};
}

} // namespace

std::string tidy_rule(std::string_view text, std::string_view origin) {
    constexpr std::size_t longest_text = 1 << 20;
    if (text.size() > longest_text)
        throw Error(fmt::format("{}: a rule may have at most {} bytes, not {}", origin, longest_text, text.size()));
    std::string tidy = io::plain_text(text, origin);
    tidy.erase(tidy.find_last_not_of(" \t\n\\") + 1); // A last backslash would join the generated code to the rule.
    return tidy;
}

void check_name(std::string_view name) {
    if (!is_identifier(name) || name[0] == '_')
        throw Error(
            fmt::format("a rule cannot use the name '{}': start with a letter, then use letters, digits and _", name));
    if (among(name, " next step coord extent bool char uchar short ushort int uint long ulong half float double void "
                    "const constant global local private kernel signed unsigned static if else for while do return "
                    "switch case default break continue true false M_PI M_E NAN INFINITY "))
        throw Error(fmt::format("the name '{}' already has a meaning in rules: choose another", name));
}

Rule parse_rule(const Problem& problem) {
    return Parser(problem).parse();
}

std::string explain_build_failure(const Problem& problem, std::string_view source, std::string_view log) {
    const auto lines_in = [](std::string_view text) { return std::count(text.begin(), text.end(), '\n'); };
    const auto lines_before = lines_in(source.substr(0, source.find(rule_marker) + rule_marker.size()));
    for (std::string_view rest = log; !rest.empty();) {
        const std::string_view entry = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
        const Complaint found = read_complaint(entry);
        // An unfinished rule is noticed on the line after it.
        if (found.line <= lines_before || found.line > lines_before + lines_in(problem.text) + 2)
            continue;
        const RuleText rule{problem.text, problem.origin};
        return rule.error(rule.at(found.line - lines_before, found.column), found.message).what();
    }
    return fmt::format("{}: {}", problem.origin, log);
}

} // namespace clfleet::stencil
