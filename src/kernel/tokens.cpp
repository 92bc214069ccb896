#include "kernel/tokens.hpp"

#include <algorithm>

namespace clfleet::kernel {

bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
           static_cast<unsigned char>(c) >= 0x80;
}

namespace {

class Scanner {
public:
    explicit Scanner(std::string_view text) : text_(text) {}

    std::vector<Token> scan(bool find_directives) {
        std::vector<Token> tokens;
        for (bool starts_line = true; skip_blanks();) {
            const std::size_t start = at_;
            if (text_[at_] == '\n') {
                ++at_;
                starts_line = true;
                continue;
            }
            const bool is_directive = find_directives && starts_line && text_[at_] == '#';
            const Token::Kind kind = is_directive ? skip_directive() : skip_token();
            tokens.push_back({kind, text_.substr(start, at_ - start)});
            starts_line = false;
        }
        return tokens;
    }

private:
    [[nodiscard]] bool sees(std::string_view prefix) const { return text_.substr(at_).starts_with(prefix); }
    [[nodiscard]] bool within_line() const { return at_ < text_.size() && text_[at_] != '\n'; }

    /// Skips a backslash that joins two lines, if there is one.
    bool skip_splice() {
        const std::size_t next = sees("\\") ? text_.find_first_not_of(" \t", at_ + 1) : text_.npos;
        if (next == text_.npos || text_[next] != '\n')
            return false;
        at_ = next + 1;
        return true;
    }

    /// Stops at a newline or a token; false at the end of the text.
    bool skip_blanks() {
        while (at_ < text_.size()) {
            if (sees("/*")) {
                at_ = std::min(text_.find("*/", at_ + 2), text_.size() - 2) + 2;
            } else if (sees("//")) {
                while (within_line())
                    at_ += skip_splice() ? 0 : 1;
            } else if (std::string_view(" \t\f\v").find(text_[at_]) != text_.npos) {
                ++at_;
            } else if (!skip_splice()) {
                return true;
            }
        }
        return false;
    }

    Token::Kind skip_directive() {
        while (skip_blanks() && within_line())
            skip_token();
        return Token::Kind::directive;
    }

    Token::Kind skip_token() {
        const char first = text_[at_++];
        if (is_word_character(first)) {
            while (at_ < text_.size() && is_word_character(text_[at_]))
                ++at_;
            return Token::Kind::word;
        }
        if (first == '"' || first == '\'')
            skip_literal(first);
        else if (first == '#' && sees("#"))
            ++at_;
        return Token::Kind::other;
    }

    void skip_literal(char quote) {
        while (within_line() && text_[at_] != quote)
            if (!skip_splice())
                at_ = std::min(at_ + (text_[at_] == '\\' ? 2 : 1), text_.size());
        if (within_line())
            ++at_;
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

} // namespace

std::vector<Token> tokenize(std::string_view text) {
    return Scanner(text).scan(/*find_directives=*/true);
}

Directive::Directive(const Token& line) : operands(Scanner(line.text.substr(1)).scan(/*find_directives=*/false)) {
    if (!operands.empty()) {
        name = operands.front().text;
        operands.erase(operands.begin());
    }
}

} // namespace clfleet::kernel
