// The manual's links lead somewhere, and its reference leaves nothing out.
#include "manual.hpp"
#include "public_names.hpp"

#include "support/scratch.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace clfleet::test {
namespace {

namespace fs = std::filesystem;

bool has(const std::vector<std::string>& all, const std::string& one) {
    return std::find(all.begin(), all.end(), one) != all.end();
}

/// As GitHub makes them.
std::vector<std::string> anchors(const Page& page) {
    std::vector<std::string> headings = find_all(page.prose, "^#+ (.*)$");
    for (std::string& heading : headings) {
        std::erase_if(heading, [](unsigned char c) { return !std::isalnum(c) && c != ' ' && c != '-' && c != '_'; });
        for (char& letter : heading)
            letter = letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
    }
    return headings;
}

/// The words within backticks. An option keeps its inner dashes.
std::vector<std::string> quoted_words(const std::string& prose, const std::string& word = "([A-Za-z0-9_]+)") {
    std::string quoted;
    for (const std::string& code : find_all(prose, "`([^`]+)`"))
        quoted += code + ' ';
    return find_all(quoted, word);
}

TEST(Links, LeadToFilesAndHeadingsThatExist) {
    for (const Page& page : manual())
        for (const char* link : {R"(]\(([^):]+)\))", R"re(src="([^":]+)")re"})
            for (const std::string& target : find_all(page.prose, link)) {
                const std::size_t hash = target.find('#');
                const fs::path file = hash == 0 ? page.path : page.path.parent_path() / target.substr(0, hash);
                const Page* other = find_page(file);
                EXPECT_TRUE(hash == std::string::npos ? fs::exists(checkout() / file)
                                                      : other && has(anchors(*other), target.substr(hash + 1)))
                    << page.path.string() << " links to " << target;
            }
}

TEST(Links, OfTheReadmeReachEveryPage) {
    const std::vector<std::string> linked = find_all(manual().front().prose, R"(]\(([^)#]+))");
    for (const Page& page : std::vector(manual().begin() + 1, manual().end()))
        EXPECT_TRUE(has(linked, page.path)) << page.path;
}

TEST(Reference, ScannerFindsWhatIsPublicAndNothingElse) {
    const std::vector<std::string> expected{"Kind", "one", "two", "Alias", "Box", "Box", "get", "call", "free", "unit"};
    EXPECT_EQ(public_names(R"(
        #include <string>
        namespace clfleet {
        namespace inner { class State; void hidden(); }
        class Elsewhere;
        enum class Kind : std::uint8_t { one, two = 2 };
        using Alias = std::vector<int>;
        template <class T>
        class Box final : public Base {
            int secret;
        public:
            using Base::Base;
            Box(int size) : size_(size), other_{size} {} // void comment();
            [[nodiscard]] const std::string& get() const { return helper(); }
            bool operator==(const Box&) const = default;
            std::function<void(int argument)> call = {};
        private:
            struct Part { int part; };
        };
        void free(const Box<int>& box = {});
        inline const Kind unit{};
        })"),
              expected);
}

/// Each name must be in the section that names its header.
TEST(Reference, HasEveryPublicName) {
    const std::string& prose = find_page("docs/api.md")->prose;
    for (const fs::path& header : fs::directory_iterator(checkout() / "include/clfleet")) {
        const std::vector<std::string> names =
            header.extension() == ".hpp" ? public_names(contents(header)) : std::vector<std::string>();
        if (names.empty())
            continue;
        const std::size_t mention = prose.find("<clfleet/" + header.filename().string() + ">");
        ASSERT_NE(mention, std::string::npos) << "docs/api.md lacks " << header;
        const std::size_t start = prose.rfind("\n## ", mention);
        const auto words = quoted_words(prose.substr(start, prose.find("\n## ", mention) - start));
        for (const std::string& name : names)
            EXPECT_TRUE(has(words, name)) << "docs/api.md lacks " << name << " of " << header.filename();
    }
}

/// With the blocks quoted, since a synopsis or an example may be what gives an option.
std::string whole(const fs::path& path) {
    std::string text = find_page(path)->prose;
    for (const Block& block : find_page(path)->blocks)
        for (const std::string& line : find_all(block.text, "(clfleet .*)"))
            text += '`' + line + "`\n";
    return text;
}

/// An option must be on the command line's page, or on the one that its table gives for the command.
void expect_documented(const Scratch& scratch, const std::string& command, const std::string& prose) {
    const Outcome help = scratch.shell("clfleet " + command + " --help");
    ASSERT_EQ(help.status, 0) << command;
    const auto words = quoted_words(prose, "([A-Za-z][-A-Za-z]*)");
    for (const std::string& spellings : find_all(help.out, "^  (-[-,A-Za-z]+)"))
        for (const std::string& option : find_all(spellings, "([A-Za-z][-A-Za-z]*)"))
            EXPECT_TRUE(has(words, option)) << "the manual lacks the option " << option << " of clfleet " << command;

    for (const std::string& inner : find_all(help.out, "^  ([a-z]+)   ")) {
        EXPECT_TRUE(has(words, inner)) << "the manual lacks clfleet " << command << ' ' << inner;
        std::string own = prose;
        for (const std::string& page : find_all(prose, "^\\| `clfleet " + inner + ".*\\]\\(([-a-z]+\\.md)"))
            own += whole("docs/" + page);
        expect_documented(scratch, fmt::format("{} {}", command, inner), own);
    }
}

TEST(Reference, HasEveryCommandAndOption) {
    expect_documented(Scratch(), "", whole("docs/command-line.md"));
}

TEST(Reference, HasEverySettingAndNoOther) {
    auto declared = find_all(Scratch().shell("clfleet --help").out, "^  (CLFLEET_[A-Z_]+)");
    auto listed = find_all(find_page("docs/devices.md")->prose, "^\\| `(CLFLEET_[A-Z_]+)`");
    std::sort(declared.begin(), declared.end());
    std::sort(listed.begin(), listed.end());
    EXPECT_FALSE(declared.empty());
    EXPECT_EQ(listed, declared);
}

} // namespace
} // namespace clfleet::test
