#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace clfleet::kernel {

/// A part of OpenCL C text. Comments and spacing yield none; a whole preprocessor line is one.
struct Token {
    enum class Kind : std::uint8_t { word, directive, other };

    Kind kind = Kind::other;
    /// A view of the text that was split, which also tells where in it the token lies.
    std::string_view text;

    bool operator==(std::string_view other) const { return text == other; }
    [[nodiscard]] const char* end() const { return text.data() + text.size(); }
};
using Tokens = std::span<const Token>;

/// Of a name or a number.
bool is_word_character(char c);

/// Lines must end in "\n". Any text is accepted: judging it is the compiler's job.
std::vector<Token> tokenize(std::string_view text);

/// The tokens of a preprocessor line after its '#'.
struct Directive {
    explicit Directive(const Token& line);

    /// Such as "define"; empty for a lone '#'.
    std::string_view name;
    std::vector<Token> operands;

    [[nodiscard]] bool opens_branch() const { return name.starts_with("if"); }
    [[nodiscard]] bool switches_branch() const { return name.starts_with("el"); }
    [[nodiscard]] bool closes_branch() const { return name == "endif"; }
    [[nodiscard]] std::string_view operand(std::size_t i) const { return i < operands.size() ? operands[i].text : ""; }
};

} // namespace clfleet::kernel
