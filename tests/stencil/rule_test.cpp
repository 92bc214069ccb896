#include "stencil/engine.hpp"
#include "support/fleet.hpp"

#include <gmock/gmock.h>

namespace clfleet::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

Stencil on_a_plane(std::string_view rule) {
    Stencil stencil(fleet(), rule, "my.cl");
    stencil.field("u", fleet().array<float>({5, 7})).side_field("k", fleet().array<int>({5, 7}));
    return stencil;
}

std::string complaint(std::string_view rule, Index steps = 0) {
    try {
        on_a_plane(rule).run(steps);
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

TEST(Rule, FindsItsTapsAndReach) {
    Stencil stencil = on_a_plane("u( -1 , +0 ) + u(-1,0) * k(0, 3) /* u(4,4) */ + u // u(2,2)\n + 1.e-3f;");
    const stencil::Rule& rule = stencil.engine().problem().rule;
    EXPECT_EQ(rule.taps, (std::vector<stencil::Tap>{{0, {0, 0, 0}}, {0, {-1, 0, 0}}, {1, {0, 0, 3}}}));
    EXPECT_EQ(rule.reach, (stencil::Offset{1, 0, 3}));
}

TEST(Rule, AnErrorShowsItsLineWithACaret) {
    EXPECT_EQ(complaint("const float a = 1;\n\treturn a + u(0,5);"),
              "my.cl:2:17: a rule reaches at most 4 cells along an axis\n"
              "    \treturn a + u(0,5);\n"
              "    \t               ^");
}

TEST(Rule, EachMistakeIsNamedWhereItIs) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {" // nothing", "1:1: the rule is empty"},
        {"1 + u(1)", "1:5: 'u' is 2-D, so it takes 2 offsets, not 1"},
        {"u(0,0,0)", "1:1: 'u' is 2-D"},
        {"u(i,0)", "1:3: an offset must be a plain whole number"},
        {"u(1+1,0)", "1:4: an offset must be"},
        {"u(0.5,0)", "1:3: an offset must be"},
        {"u(99999999999,0)", "1:3: an offset must be"},
        {"u()", "1:3: an offset must be"},
        {"2 * (u(0,1) + 1", "1:5: this '(' is never closed"},
        {"return u; }", "1:11: this '}' has no '{' to close"},
        {"u /* and", "1:3: this comment is never closed"},
        {"u \xE2\x88\x92 1", "1:3: OpenCL C has no such character"},
        {"float a = u; a * 2;", "1:20: a rule of several statements must 'return'"},
        {"next.k = 1;", "1:6: 'k' is not a field that the rule updates"},
        {"coord(2)", "1:7: coord() takes the number of one axis, from 0 to 1"},
        {"#include \"x.h\"\nu", "1:2: a rule cannot use #include"},
        {"\xEF\xBB\xBF\r\n\r\n u(5,0)\r\n", "3:4: a rule reaches"},
        {std::string(300, '('), "1:201: brackets nest more than 200 deep"}};
    for (const auto& [rule, expected] : mistakes)
        EXPECT_THAT(complaint(rule), StartsWith("my.cl:" + expected));
}

TEST(Rule, TheCompilersErrorsPointIntoTheTextToo) {
    EXPECT_THAT(complaint("const float a = u(-1,0);\nreturn u(0,1) + alpha * a;", 1),
                testing::AllOf(StartsWith("my.cl:2:17: "), HasSubstr("'alpha'"), HasSubstr("u(0,1) + alpha")));
    EXPECT_THAT(complaint("u(0,1) +", 1), StartsWith("my.cl:1:9: "));
    EXPECT_THAT(complaint("if (u > 0) return 1;", 1), StartsWith("my.cl:1:21: "));
    // A macro cannot make a tap that the engine does not know of.
    EXPECT_THAT(complaint("#define UP(f) f(-1,0)\nUP(u)", 1), StartsWith("my.cl:"));
}

TEST(Rule, DamagedTextIsParsedOrRefused) {
    const std::string whole =
        "#define W 0.5f\nconst float a = u(-1, 0) + k(0,+2) * coord(1); /* '*/ next.u = W * a + step;";
    for (std::size_t at = 0; at < whole.size(); ++at)
        for (const std::string& rule : {whole.substr(0, at), whole.substr(at), std::string(whole).erase(at, 1),
                                        std::string(whole).insert(at, "\n"), std::string(whole).insert(at, "\\")})
            EXPECT_THAT(complaint(rule), testing::AnyOf("accepted", StartsWith("my.cl:"))) << rule;
}

TEST(Rule, RefusesFieldsAndOptionsThatMakeNoSense) {
    const auto plane = fleet().array<float>({5, 7});
    const auto refuses = [](const char* reason) { return ThrowsMessage<Error>(HasSubstr(reason)); };
    EXPECT_THAT([&] { on_a_plane("u").field("v", fleet().array<float>({7, 5})); }, refuses("that of 'u' is (5, 7)"));
    EXPECT_THAT([&] { on_a_plane("u").field("v", plane).side_field("w", plane); }, refuses("'v' is the same array"));
    EXPECT_THAT([&] { on_a_plane("u").field("v", plane).run(0); }, refuses("next.NAME"));
    EXPECT_THAT([&] { on_a_plane("u").field("k", plane); }, refuses("already has"));
    EXPECT_THAT([&] { on_a_plane("u").set("step", 1); }, refuses("already has a meaning"));
    EXPECT_THAT([&] { on_a_plane("u").set("a, int b", 1); }, refuses("cannot use the name"));
    EXPECT_THAT([&] { on_a_plane("u").set("on", true); }, refuses("only float, double and integers"));
    EXPECT_THAT([&] { on_a_plane("u").previous("p", plane, "k"); }, refuses("not an updated field"));
    EXPECT_THAT([&] { on_a_plane("u").boundary(2, Boundary::mirror).run(0); }, refuses("lacks"));
    EXPECT_THAT([&] { on_a_plane("u").run(-1); }, refuses("cannot take -1 steps"));
    EXPECT_THAT([&] { on_a_plane("u").run(1, {.tolerance = 0}); }, refuses("above 0"));
    EXPECT_THAT([&] { Stencil(fleet(), "1").run(1); }, refuses("no field"));
    EXPECT_THAT([&] { Stencil(fleet(), "u").field("u", fleet().array<float>({2, 2, 2, 2})); }, refuses("1 to 3 axes"));
}

} // namespace
} // namespace clfleet::test
