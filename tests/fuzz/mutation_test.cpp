// The harnesses on seeded mutations, and on the inputs that once broke a parser. `make fuzz` searches further.
#include "harness.hpp"

#include "kernel/source.hpp"
#include "run_syntax.hpp"
#include "stencil/rule.hpp"
#include "support/scratch.hpp"
#include "timeline/timeline.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ctime>
#include <random>

namespace clfleet::fuzz {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

std::string repeated(std::string_view part, std::size_t bytes) {
    std::string text;
    while (text.size() < bytes)
        text += part;
    return text;
}

std::string mutated(const Harness& harness, std::mt19937& random) {
    std::string input = harness.seeds[random() % harness.seeds.size()];
    for (unsigned edits = 1 + random() % 3; edits > 0 && !input.empty(); --edits) {
        const std::size_t at = random() % input.size();
        const std::size_t length = random() % 12;
        const std::array<std::string, 5> replacements{
            "", std::string(1, static_cast<char>(random())), std::to_string(random() % 10),
            harness.words[random() % harness.words.size()], input.substr(random() % input.size(), length)};
        const std::size_t choice = random() % replacements.size();
        input.replace(at, choice == 0 ? length * length : random() % 2, replacements[choice]);
    }
    return input;
}

/// The verdict, which must come in time proportional to the input. The allowance is ample for sanitizers, and a small
/// part of what quadratic time would take.
std::string prompt_verdict(std::string_view harness, std::string_view input) {
    const std::clock_t start = std::clock();
    std::string result = verdict(harness_named(harness), input);
    EXPECT_LT(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, 0.5 + 20e-6 * input.size())
        << ::testing::PrintToString(std::string(input.substr(0, 100)));
    return result;
}

TEST(Fuzz, MutatedInputsKeepEveryProperty) {
    const char* asked = std::getenv("CLFLEET_TEST_MUTATIONS");
    const int count = asked ? std::stoi(asked) : 500;
    for (const Harness& harness : harnesses()) {
        for (const std::string& seed : harness.seeds)
            EXPECT_EQ(verdict(harness, seed), "");
        std::mt19937 random(9);
        int accepted = 0;
        for (int round = 0; round < count; ++round) {
            const std::string input = mutated(harness, random);
            ASSERT_NO_THROW(accepted += verdict(harness, input).empty()) << ::testing::PrintToString(input);
        }
        EXPECT_GT(accepted, count / 100) << harness.name;
        EXPECT_LT(accepted, count) << harness.name;
    }
}

TEST(Fuzz, ALongRunOfAnyWordTakesLinearTime) {
    const char* asked = std::getenv("CLFLEET_TEST_RUN_BYTES");
    const std::size_t bytes = asked ? std::stoul(asked) : 15'000;
    for (const Harness& harness : harnesses())
        for (std::size_t number = 0; const std::string& word : harness.words) {
            std::string input = harness.seeds[number++ % harness.seeds.size()];
            prompt_verdict(harness.name, input.insert(input.size() / 2, repeated(word, bytes)));
        }
}

TEST(Fuzz, DeepNestingIsNeitherSlowNorFatal) {
    for (const char* opening : {"kernel void f(", "kernel void f(){", "kernel void __attribute__("})
        EXPECT_EQ(prompt_verdict("kernel", repeated(opening, 150'000)), "");
    EXPECT_EQ(prompt_verdict("trace", repeated("[", 300'000)), "");
    EXPECT_THAT(prompt_verdict("rule", "1" + repeated("(", 300'000)), HasSubstr("nest more than 200 deep"));
    // These would overflow the OpenCL compiler's stack.
    EXPECT_THAT(prompt_verdict("rule", "1" + repeated("- ", 6000) + "u"), HasSubstr("more than 200 signs"));
    EXPECT_THAT(prompt_verdict("rule", "1" + repeated("u+", 300'000) + "u"), HasSubstr("at most 40000"));
}

TEST(Fuzz, ATraceWithLongNamesAndManyDevicesTakesLinearTime) {
    std::string trace =
        fmt::format(R"([{{"ph":"M","name":"thread_name","args":{{"name":"{}"}}}})", repeated("€", 200'000));
    for (int rank = 0; rank < 3000; ++rank)
        trace += fmt::format(R"(,{{"ph":"X","cat":"upload","ts":0,"dur":1}},)"
                             R"({{"ph":"X","cat":"kernel","name":"{0}","pid":{0},"ts":0,"dur":{0}}})",
                             rank);
    EXPECT_EQ(prompt_verdict("trace", trace + "]"), "");
}

TEST(Fuzz, AHugeClaimIsRefusedWhileItsPipeKeepsComing) {
    const test::Scratch scratch;
    const std::string dictionary = "{'descr':'<f4','fortran_order':False,'shape':(1125899906842624,)}";
    scratch.write("array", "\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary);
    scratch.write("text", "HPCEHeatWorldV0 16000000 16000000 0.1 - ");
    scratch.write("binary", "HPCEHeatWorldV0Binary 16000000 16000000 0.1 -");
    for (const auto& [start, command] : {std::pair("array", "stencil - out.npy --rule u --steps 1"),
                                         {"text", "heat render"},
                                         {"binary", "heat render"}}) {
        const test::Outcome outcome =
            scratch.shell(fmt::format("(cat {}; yes 0 | head -c 50M && touch consumed) | clfleet {}", start, command));
        EXPECT_THAT(outcome.err, HasSubstr("piped input must fit"));
        EXPECT_FALSE(exists(scratch / "consumed"));
    }
}

TEST(Fuzz, RefusalsNameTheirCause) {
    const auto npy = [](const std::string& entries) {
        const std::string dictionary = "{" + entries + ",'fortran_order':False,'shape':(0,)}";
        return "\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary;
    };
    for (const auto& [harness, input, cause] : std::initializer_list<std::array<std::string, 3>>{
             {"npy", npy("'descr':'<f4','descr':'O'"), "'O' is not numeric"},
             {"npy", npy("'descr':'V999999999999'"), "not numeric"},
             {"npy", npy("'\x1B[2J\xF0':1"), "unknown key '?[2J?'"},
             {"world", "\xFF\xFEH\0P\0C\0E\0"s, "UTF-16"},
             {"trace", "\xFF\xFE[\0]\0"s, "UTF-16"},
             {"rule", "1\xFF\xFEu\0(\0"s, "UTF-16"},
             {"rule", "1next." + repeated("a", 5000), "not a field"},
             {"checkpoint", "clfleet checkpoint 1\nstep 1\nchecksum 0\n" + repeated("\a", 5000) + "\n\n",
              "another job"}})
        EXPECT_THAT(verdict(harness_named(harness), input), HasSubstr(cause));
}

TEST(Fuzz, SpacesLetterCaseAndAByteOrderMarkChangeNothing) {
    const cli::FileOption option(Access::in, " a = C:Data.NPY: Halo = 2 :AXIS=+1\r");
    EXPECT_EQ(std::tuple(option.name, option.file), std::tuple("a", "C:Data.NPY"));
    EXPECT_EQ(std::tuple(option.window->radius, option.window->axis), std::tuple(2, 1));
    EXPECT_EQ(cli::parse_shape("3, 4 "), Shape(3, 4));
    EXPECT_EQ(verdict(harness_named("world"), "\xEF\xBB\xBF\r\nHPCEHeatWorldV0 1 1 1 - 2 - .5 End"), "");
}

TEST(Fuzz, ASummaryCountsTheEventsThatItCannotRead) {
    const Sample trace(R"([{"ph":"X","cat":"file","ts":7000,"dur":1000}, {"ph":"s"}, {"ph":"M"},
        {"ph":"X","cat":"file","ts":"1","dur":1}, {"ph":"X","cat":"File","ts":1,"dur":1}, {"ph":"B","cat":"file"}])");
    EXPECT_THAT(cli::trace::summarize(cli::trace::read_timeline(trace.path(), {0, 1})),
                HasSubstr("ts and dur: 3\n1 events of 1 rank in 1 ms, from 7.000 ms"));
}

TEST(Fuzz, ACommentThatABackslashContinuesAddsNothingToARulesReach) {
    const stencil::Problem problem{
        .text = "u(1) // C:\\ \n + u(4)\n + u(-2)", .axes = 1, .fields = {{"u", element_type_of<float>()}}};
    EXPECT_EQ(stencil::parse_rule(problem).reach[stencil::X], 2);
}

TEST(Fuzz, IncludesTakeAStraySemicolonAndCountTowardsTheLimitAsTheyAreRead) {
    const test::Scratch scratch;
    scratch.write("a.h", "int found;");
    for (const char* line : {"#include \"a.h\";", "#include <a.h>;"})
        EXPECT_THAT(kernel::source_from_file(scratch.write("a.cl", line), "").text, HasSubstr("int found;"));
    const auto itself = scratch.write("a.cl", "#include \"a.cl\"\n/*" + std::string(2 << 20, ' ') + "*/");
    EXPECT_THAT([&] { kernel::source_from_file(itself, ""); }, ::testing::ThrowsMessage<Error>(HasSubstr("64 MiB")));
}

} // namespace
} // namespace clfleet::fuzz
