#include "public_names.hpp"

#include "manual.hpp"

#include <algorithm>
#include <cctype>

namespace clfleet::test {
namespace {

using Words = std::vector<std::string>;

bool is_name(const std::string& word) {
    return std::isalpha(word[0]) != 0;
}

bool has(const Words& words, const char* word) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// Names, numbers and single signs, without comments, strings, attributes, directives and `::`.
Words words_of(const std::string& source) {
    Words words = find_all(source, R"((//.*|#.*|::|"[^"]*"|\[\[[a-z_]*]]|operator[^ (]+|[A-Za-z0-9_]+|[^[:space:]]))");
    std::erase_if(words, [](const std::string& word) { return word.size() > 1 && std::isalnum(word[0]) == 0; });
    return words;
}

/// Reads declarations well enough for clang-formatted headers without macros.
class Scanner {
public:
    explicit Scanner(const std::string& source) : words_(words_of(source)) { scope(true); }

    Words names;

private:
    /// Up to the brace that closes it, or the end.
    void scope(bool is_public) {
        for (Words head; next_ < words_.size();) {
            const std::string& word = words_[next_++];
            if (word == "}")
                return;
            if (word == ":" && head.size() == 1) {
                is_public = head[0] == "public";
                head.clear();
            } else if (word == ";" || word == "{") {
                declaration(head, word == "{", is_public);
                head.clear();
            } else if (word == "<" && !has(head, "=")) {
                skip("<", ">");
            } else {
                head.push_back(word);
                if (word == "(")
                    skip("(", ")");
            }
        }
    }

    void declaration(const Words& head, bool has_body, bool is_public) {
        const bool is_type = has(head, "class") || has(head, "struct") || has(head, "enum");
        const std::string name = declared_name(head);
        const bool is_ours = has(head, "namespace") && name == "clfleet";
        if (is_public && !name.empty() && !has(head, "namespace") && (has_body || !is_type))
            names.push_back(name);
        if (has_body && is_public && has(head, "enum"))
            enumerators();
        else if (has_body && is_public && (is_type || is_ours))
            scope(!has(head, "class"));
        else if (has_body)
            skip("{", "}");
    }

    /// The name before the parameters, the value or the base; none for an operator or a further initialiser.
    static std::string declared_name(const Words& head) {
        std::string name;
        for (const std::string& word : head) {
            if (word == "(" || word == "=" || word == "," || word == ":")
                break;
            if (is_name(word) && word != "final")
                name = word;
        }
        return name.starts_with("operator") || (has(head, "using") && !has(head, "=")) ? "" : name;
    }

    void enumerators() {
        for (; words_[next_] != "}"; ++next_)
            if (is_name(words_[next_]))
                names.push_back(words_[next_]);
        ++next_;
    }

    void skip(const char* open, const char* close) {
        for (int depth = 1; depth > 0; ++next_)
            depth += int{words_.at(next_) == open} - int{words_[next_] == close};
    }

    Words words_;
    std::size_t next_ = 0;
};

} // namespace

std::vector<std::string> public_names(const std::string& header) {
    return Scanner(header).names;
}

} // namespace clfleet::test
