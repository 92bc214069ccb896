// The README, the changelog and docs/, read from their Markdown.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clfleet::test {

/// A fenced block. Its first line is "```LANGUAGE [MARK]":
///
///     cpp          compiled; with a main, run on one rank and on three; without, it may use the names of context.hpp
///     sh           run by bash -e, in a folder for its page that starts with the files of arrays.py
///     file=NAME    saved in that folder, for the page's commands
///     fails        run, and must fail
///     slow         run only with CLFLEET_TEST_THOROUGH=1
///     output       what the block before prints, or its errors if it fails; "..." stands for anything
///     fragment     not tested
struct Block {
    /// Such as "docs/api.md:12".
    std::string place;
    std::string language;
    std::string mark;
    std::string text = {};

    /// Empty unless it is marked as one.
    [[nodiscard]] std::string file() const { return mark.starts_with("file=") ? mark.substr(5) : ""; }
    [[nodiscard]] bool has_main() const { return text.find("int main(") != std::string::npos; }
};

struct Page {
    /// From the checkout's root.
    std::filesystem::path path;
    /// All but the blocks.
    std::string prose = {};
    std::vector<Block> blocks = {};
};

std::filesystem::path checkout();
const std::vector<Page>& manual();
/// Null for a file that is no page.
const Page* find_page(const std::filesystem::path& path);

/// The first group of each match of a POSIX extended expression, in which ^ and $ match at each line.
std::vector<std::string> find_all(const std::string& text, const std::string& expression);

} // namespace clfleet::test
