#include "manual.hpp"

#include "support/scratch.hpp"

#include <regex.h>

namespace clfleet::test {
namespace {

namespace fs = std::filesystem;

Page read_page(const fs::path& path) {
    Page page{path};
    std::ifstream lines(checkout() / path);
    bool fenced = false;
    int number = 0;
    for (std::string line; ++number, std::getline(lines, line);) {
        const std::size_t fence = line.find("```");
        if (fence == std::string::npos || fence != line.find_first_not_of(' ')) {
            (fenced ? page.blocks.back().text : page.prose) += line + '\n';
            continue;
        }
        fenced = !fenced;
        if (fenced) {
            Block& block = page.blocks.emplace_back();
            block.place = path.string() + ':' + std::to_string(number);
            std::istringstream(line.substr(fence + 3)) >> block.language >> block.mark;
        }
    }
    return page;
}

} // namespace

fs::path checkout() {
    return CLFLEET_CHECKOUT;
}

const std::vector<Page>& manual() {
    static const std::vector<Page> pages = [] {
        std::vector<Page> all{read_page("README.md"), read_page("CHANGELOG.md")};
        for (const fs::path& file : fs::directory_iterator(checkout() / "docs"))
            if (file.extension() == ".md")
                all.push_back(read_page("docs" / file.filename()));
        return all;
    }();
    return pages;
}

const Page* find_page(const fs::path& path) {
    for (const Page& page : manual())
        if (page.path == path.lexically_normal())
            return &page;
    return nullptr;
}

// <regex> would double this folder's time to compile.
std::vector<std::string> find_all(const std::string& text, const std::string& expression) {
    regex_t compiled;
    if (::regcomp(&compiled, expression.c_str(), REG_EXTENDED | REG_NEWLINE) != 0)
        throw std::invalid_argument(expression);
    std::vector<std::string> found;
    regmatch_t match[2];
    for (const char* rest = text.c_str();
         ::regexec(&compiled, rest, 2, match, rest == text.c_str() ? 0 : REG_NOTBOL) == 0; rest += match[0].rm_eo)
        found.emplace_back(rest + match[1].rm_so, rest + match[1].rm_eo);
    ::regfree(&compiled);
    return found;
}

} // namespace clfleet::test
