// The manual's programs and commands do what it says; manual.hpp lists the marks of their blocks.
#include "manual.hpp"

#include "support/scratch.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <fnmatch.h>

namespace clfleet::test {
namespace {

namespace fs = std::filesystem;

/// All programs are compiled at once, with the documented flags, so a page's `c++` only gives one of them its name.
/// The pkg-config files need an installation, and tests/install tries them.
constexpr std::string_view stand_ins = R"sh(
set -e
pkg-config() { clfleet config --cflags --libs; }
c++() {
    [[ "$*" == "-std=c++20 $2 -o $4 $(echo $(clfleet config --cflags --libs))" ]]
    printf '#!/bin/sh\nexec ../manual %s\n' "$(<"$2")" >"$4"
    chmod +x "$4"
}
mpirun() { "$launcher" "$1" $(($2 < 3 ? $2 : 3)) "${@:3}"; }
launcher=')sh" CLFLEET_MPIEXEC "'\n";

bool is_cpp(const Block& block) {
    return block.language == "cpp" && block.mark != "fragment";
}

/// One source file, whose program runs the block at the place that its argument names.
std::string all_programs() {
    std::string includes = "#include \"context.hpp\"\n";
    std::string code;
    std::string calls;
    int count = 0;
    for (const Page& page : manual())
        for (const Block& block : page.blocks) {
            if (!is_cpp(block))
                continue;
            // Its includes are repeated at the top, so that their guards empty them here.
            for (const std::string& line : find_all(block.text, "^(#include.*)"))
                includes += line + '\n';
            std::string text =
                fmt::format("#line {} \"{}\"\n{}", std::stoi(block.place.substr(block.place.rfind(':') + 1)) + 1,
                            page.path.string(), block.text);
            if (block.has_main()) {
                text.insert(text.rfind('}'), "return 0;");
                calls += fmt::format("if (place == \"{}\") return block{}::main();\n", block.place, count);
            } else {
                text = fmt::format(
                    "using namespace clfleet;\nstruct Piece : Context {{ int run() {{\n{}return 0; }} }};", text);
            }
            code += fmt::format("namespace block{} {{\n{}\n}}\n", count++, text);
        }
    return includes + code + "int main(int, char** argv) {\nconst std::string place = argv[1];\n" + calls +
           "return 2;\n}\n";
}

std::string as_pattern(std::string_view output) {
    std::string pattern;
    for (; !output.empty(); output.remove_prefix(output.starts_with("...") ? 3 : 1))
        pattern += output.starts_with("...") ? "*" : std::string{'\\', output[0]};
    return pattern;
}

/// A user who follows each page from its top, in a folder of its own.
class Reader {
public:
    void prepare() const {
        scratch_.write("manual.cpp", all_programs());
        const Outcome built =
            scratch_.shell("eval \"flags=($(clfleet config --cflags --libs))\"\n" CLFLEET_CXX
                           " -std=c++20 -I \"$CLFLEET_SOURCE_DIR/tests/docs\" manual.cpp -o manual \"${flags[@]}\"");
        ASSERT_EQ(built.status, 0) << built.err;
        fs::create_directory(scratch_ / "results");
        fs::create_directory(scratch_ / "inputs");
        arrays("make", "inputs");
        ASSERT_EQ(scratch_.shell("clfleet heat make 40 -o inputs/cold").status, 0);
    }

    void follow(const Page& page) {
        fs::remove_all(scratch_ / "page");
        fs::copy(scratch_ / "inputs", scratch_ / "page", fs::copy_options::recursive);
        for (const char* folder : {"docs", "examples"})
            fs::create_symlink(checkout() / folder, scratch_ / "page" / folder);
        fs::create_symlink(fs::path(std::getenv("CLFLEET_BIN_DIR")).parent_path(), scratch_ / "page/build");
        for (auto block = page.blocks.begin(); block != page.blocks.end(); ++block) {
            const bool shows_output = block + 1 != page.blocks.end() && block[1].mark == "output";
            follow(*block, shows_output ? block[1].text : "...");
        }
    }

    void check_results() const {
        EXPECT_FALSE(fs::is_empty(scratch_ / "results"));
        arrays("check", "results");
    }

private:
    void follow(const Block& block, const std::string& output) {
        if (!block.file().empty())
            scratch_.write("page/" + block.file(), is_cpp(block) ? block.place : block.text);
        else if (is_cpp(block) && block.has_main())
            for (const char* launcher : {"", "mpirun -n 3"})
                run(block, fmt::format("{} ../manual {}", launcher, block.place), output);
        else if (block.language == "sh" && block.mark != "fragment" &&
                 (block.mark != "slow" || std::getenv("CLFLEET_TEST_THOROUGH") != nullptr))
            run(block, block.text, output);
    }

    void run(const Block& block, const std::string& commands, const std::string& output) {
        // Arrays that the commands write are kept, for NumPy to check them all at once.
        const std::string keep = fmt::format(R"(for file in $(find . -name '*.npy' -newer ../before); do
                                                    cp "$file" "../results/{} {} ${{file##*/}}"; done)",
                                             fs::path(block.place).filename().string(), ++runs_);
        const Outcome outcome = scratch_.shell(fmt::format("touch before; cd page{}{}\n{}", stand_ins, commands, keep));
        const bool fails = block.mark == "fails";
        const std::string& printed = fails ? outcome.err : outcome.out;
        EXPECT_EQ(outcome.status, int{fails}) << block.place << '\n' << commands << outcome.out << outcome.err;
        EXPECT_EQ(::fnmatch(((fails ? "*" : "") + as_pattern(output)).c_str(), printed.c_str(), 0), 0)
            << block.place << " printed:\n"
            << printed;
    }

    void arrays(std::string_view action, std::string_view folder) const {
        const Outcome outcome = scratch_.python(fmt::format("import sys; sys.argv[1:] = '{}', '{}'\n{}", action, folder,
                                                            contents(checkout() / "tests/docs/arrays.py")));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
    }

    Scratch scratch_;
    int runs_ = 0;
};

TEST(Blocks, AreTestedOrMarkedAsFragments) {
    for (const Page& page : manual()) {
        std::string later_commands;
        for (auto block = page.blocks.rbegin(); block != page.blocks.rend(); ++block) {
            const std::string kind = block->language + ' ' + block->mark;
            const bool runs = kind == "sh " || kind == "sh fails" || kind == "sh slow";
            const bool is_used = !block->file().empty() && later_commands.find(block->file()) != std::string::npos;
            const bool is_compared = kind == "text output" && block + 1 != page.blocks.rend() &&
                                     block[1].mark != "fragment" && block[1].file().empty() &&
                                     (block[1].language == "sh" || block[1].has_main());
            EXPECT_TRUE(runs || is_used || is_compared || kind == "cpp " || block->mark == "fragment")
                << block->place << " needs a mark of tests/docs/manual.hpp";
            later_commands += block->text;
        }
    }
}

TEST(Blocks, DoWhatTheManualSays) {
    Reader reader;
    ASSERT_NO_FATAL_FAILURE(reader.prepare());
    for (const Page& page : manual())
        reader.follow(page);
    reader.check_results();
}

} // namespace
} // namespace clfleet::test
