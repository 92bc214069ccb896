#include "kernel/source.hpp"

#include "io/text.hpp"
#include "kernel/tokens.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <map>
#include <set>
#include <vector>

namespace clfleet::kernel {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t size_limit = 64 << 20;
constexpr int depth_limit = 64;
constexpr int inclusion_limit = 10'000;

void require_modest_size(std::size_t size, std::string_view name) {
    if (size > size_limit)
        throw Error(fmt::format("'{}' with what it includes exceeds {} MiB of OpenCL C", name, size_limit >> 20));
}

std::string read_file(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text;
    for (std::array<char, 1 << 16> block; file.read(block.data(), block.size()).gcount() > 0;) {
        text.append(block.data(), file.gcount());
        require_modest_size(text.size(), path.string());
    }
    if (!file.eof())
        throw Error(fmt::format("cannot read '{}': {}", path.string(), std::generic_category().message(errno)));
    return text;
}

std::string line_directive(std::ptrdiff_t line, std::string_view file) {
    std::string escaped;
    for (const char c : file)
        escaped += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return fmt::format("#line {} \"{}\"", line, escaped);
}

/// Splits at blanks outside double quotes, and keeps the quotes.
std::vector<std::string> split_options(std::string_view options) {
    std::vector<std::string> words(1);
    bool quoted = false;
    for (const char c : options) {
        quoted ^= c == '"' && !words.back().ends_with('\\');
        if (quoted || std::string_view(" \t\r\n").find(c) == options.npos)
            words.back() += c;
        else
            words.emplace_back();
    }
    if (quoted)
        throw Error(fmt::format("the compiler options '{}' lack a closing quote", options));
    std::erase(words, "");
    return words;
}

/// The macro of an #ifndef that encloses the whole file and defines it at once; otherwise empty.
std::string_view guard_of(Tokens tokens) {
    if (tokens.size() < 3 || tokens[0].kind != Token::Kind::directive || tokens[1].kind != Token::Kind::directive)
        return {};
    const Directive test(tokens[0]);
    const Directive definition(tokens[1]);
    if (test.name != "ifndef" || definition.name != "define" || test.operand(0) != definition.operand(0))
        return {};
    int depth = 0;
    for (const Token& token : tokens) {
        if (token.kind != Token::Kind::directive)
            continue;
        const Directive directive(token);
        depth += directive.opens_branch() - directive.closes_branch();
        if (depth == 0 || (depth == 1 && directive.switches_branch()))
            return depth == 0 && &token == &tokens.back() ? test.operand(0) : "";
    }
    return {};
}

bool is_pragma_once(const Token& token) {
    if (token.kind != Token::Kind::directive)
        return false;
    const Directive directive(token);
    return directive.name == "pragma" && directive.operand(0) == "once";
}

/// Puts included files in place. It cannot know which #if branches the compiler will take, so it fills all of them.
class Assembler {
public:
    explicit Assembler(std::string_view options) {
        const std::vector<std::string> words = split_options(options);
        for (auto word = words.begin(); word != words.end(); ++word) {
            if (!word->starts_with("-I")) {
                source_.options += *word + ' ';
                source_.complete &= !word->starts_with("-include");
                continue;
            }
            if (*word == "-I" && ++word == words.end())
                throw Error(fmt::format("the compiler options '{}' end with -I; name a folder after it", options));
            std::string folder = word->substr(word->starts_with("-I") ? 2 : 0);
            std::erase(folder, '"');
            folders_.emplace_back(folder);
        }
        folders_.emplace_back(); // the working directory
        source_.identity = XXH3_64bits(source_.options.data(), source_.options.size());
    }

    Source assemble(std::string_view text, const fs::path& file) && {
        append_file(text, file, 0);
        if (!source_.complete) {
            identify_files_named_in(source_.options, file.parent_path());
            identify_files_of_macros(source_.text, file.parent_path());
            folders_.insert(folders_.begin(), file.parent_path());
            for (const fs::path& folder : folders_) {
                const std::string path = fs::absolute(folder / ".").string();
                source_.options += fmt::format("-I {0}{1}{0} ", path.find(' ') == path.npos ? "" : "\"", path);
            }
        }
        return std::move(source_);
    }

private:
    /// A guarded file that need not be put in again until the #if branch that it lies in ends.
    struct Guarded {
        fs::path file;
        std::string macro;
        int branch_depth;
    };

    void append_file(std::string_view raw, const fs::path& file, int depth) {
        if (depth > depth_limit || ++inclusions_ > inclusion_limit)
            throw Error(fmt::format("at '{}', files are included more than {} deep or {} times. Give each header an "
                                    "include guard.",
                                    file.string(), depth_limit, inclusion_limit));
        require_modest_size(bytes_read_ += raw.size(), file.string());
        const std::string text = io::plain_text(raw, file.string()) + "\n\n"; // the second survives a final backslash
        const std::vector<Token> tokens = tokenize(text);
        source_.identity = XXH3_64bits_withSeed(text.data(), text.size(), source_.identity);

        const bool once = std::ranges::any_of(tokens, is_pragma_once);
        const std::string_view guard = guard_of(tokens);
        if (once || !guard.empty())
            guarded_.push_back({fs::weakly_canonical(file), std::string(guard), branch_depth_});
        if (once)
            source_.text +=
                fmt::format("#ifndef CLFLEET_ONCE_{0}\n#define CLFLEET_ONCE_{0}\n",
                            once_numbers_.emplace(guarded_.back().file, once_numbers_.size()).first->second);
        source_.text += line_directive(1, file.string()) + '\n';
        // What a guard skips has been included before, so it is no branch; unless something else defines its macro.
        const bool is_own_guard = !guard.empty() && source_.options.find(guard) == std::string::npos &&
                                  definers_.emplace(guard, file).first->second == file;
        append_lines(text, tokens, file, depth, is_own_guard);
        if (once)
            source_.text += "#endif\n";
        require_modest_size(source_.text.size(), file.string());
    }

    void append_lines(std::string_view text, Tokens tokens, const fs::path& file, int depth, bool has_guard) {
        const char* copied = text.data();
        std::ptrdiff_t line = 1;
        bool has_included = false;
        for (const Token& token : tokens) {
            if (token.kind != Token::Kind::directive)
                continue;
            source_.text.append(copied, token.text.data());
            line += std::count(copied, token.end(), '\n');
            copied = token.end();
            const Directive directive(token);
            const bool replaced = directive.name == "include" ? include(directive, file, depth) : is_pragma_once(token);
            if (!replaced)
                source_.text += token.text;
            has_included |= replaced;
            if (directive.name == "define")
                definers_.emplace(directive.operand(0), file);
            const bool is_guard = has_guard && (&token == &tokens.front() || &token == &tokens.back());
            const bool ends_branch = !is_guard && follow(directive);
            // The compiler ignores a #line in a branch that it skips.
            if (replaced || (ends_branch && has_included))
                source_.text += '\n' + line_directive(line + 1, file.string());
        }
        source_.text.append(copied, text.data() + text.size());
    }

    /// Returns whether the directive ends a branch.
    bool follow(const Directive& directive) {
        const bool ends_branch = directive.switches_branch() || directive.closes_branch();
        if (ends_branch || directive.name == "undef")
            std::erase_if(guarded_, [&](const Guarded& seen) {
                return ends_branch ? seen.branch_depth >= branch_depth_ : directive.operand(0) == seen.macro;
            });
        branch_depth_ += directive.opens_branch() - directive.closes_branch();
        return ends_branch;
    }

    /// Returns false where it leaves the directive to the compiler.
    bool include(const Directive& directive, const fs::path& includer, int depth) {
        // Compilers only warn of what follows the name, such as a semicolon.
        const std::vector<Token>& words = directive.operands;
        const auto last = directive.operand(0) == "<" ? std::ranges::find(words, ">", &Token::text) : words.begin();
        if (last == words.end() || (last == words.begin() && !(last->text.starts_with('"') && last->text.size() > 2))) {
            source_.complete = false;
            return false;
        }
        const std::string name(words.front().text.data() + 1, last->end() - 1);
        const fs::path file = find(name, includer.parent_path());
        if (file.empty())
            source_.text += fmt::format("#error cannot find the included file <{}>; name its folder with -I", name);
        else if (std::ranges::find(guarded_, fs::weakly_canonical(file), &Guarded::file) == guarded_.end())
            append_file(read_file(file), file, depth + 1);
        return true;
    }

    /// The compiler finds the file of `#include MACRO` by itself. Any that a macro names may be it, so ranks compare
    /// those.
    void identify_files_of_macros(std::string_view text, const fs::path& beside) {
        for (const Token& token : tokenize(text)) {
            if (token.kind != Token::Kind::directive)
                continue;
            const Directive directive(token);
            if ((directive.name == "define" || directive.name == "include") && !directive.operands.empty())
                identify_files_named_in({directive.operands.front().text.data(), directive.operands.back().end()},
                                        beside);
        }
    }

    void identify_files_named_in(std::string_view words, const fs::path& beside) {
        for (std::size_t first = 0, last = 0; first < words.size(); first = last + 1) {
            last = std::min(words.find_first_of(" \t\"\\<>(),=", first), words.size());
            const std::string word(words.substr(first, last - first));
            const fs::path file = word.find('.') == word.npos ? fs::path() : find(word, beside);
            if (file.empty() || !identified_.insert(fs::weakly_canonical(file)).second)
                continue;
            const std::string text = read_file(file) + '\n';
            source_.identity = XXH3_64bits_withSeed(text.data(), text.size(), source_.identity);
            identify_files_of_macros(text, file.parent_path());
        }
    }

    [[nodiscard]] fs::path find(const std::string& name, const fs::path& beside) const {
        std::error_code error;
        if (!beside.empty() && fs::is_regular_file(beside / name, error))
            return beside / name;
        for (const fs::path& folder : folders_)
            if (fs::is_regular_file(folder / name, error))
                return folder / name;
        return {};
    }

    Source source_;
    std::vector<fs::path> folders_;
    std::vector<Guarded> guarded_;
    std::map<fs::path, std::size_t> once_numbers_;
    /// The file that first defines each macro.
    std::map<std::string, fs::path> definers_;
    std::set<fs::path> identified_;
    int branch_depth_ = 0;
    int inclusions_ = 0;
    std::size_t bytes_read_ = 0;
};

} // namespace

Source source_from_text(std::string_view text, std::string_view options) {
    return Assembler(options).assemble(text, "<source>");
}

Source source_from_file(const fs::path& file, std::string_view options) {
    return Assembler(options).assemble(read_file(file), file.has_parent_path() ? file : "." / file);
}

} // namespace clfleet::kernel
