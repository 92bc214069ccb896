#include "kernel/device_kernel.hpp"
#include "kernel/support.hpp"

#include <random>

namespace clfleet::kernel {
namespace {

using testing::ElementsAre;

std::vector<std::string> rewritable_in(std::string_view text) {
    const Source source = source_from_text(text, "");
    const Outline outline(source);
    std::vector<std::string> names;
    for (const Definition& definition : outline.rewritable())
        names.emplace_back(definition.name);
    return names;
}

bool sees_groups(const std::string& text, std::string_view options = "") {
    const Source source = source_from_text(text, options);
    return Traits(Outline(source), "k").sees_groups;
}

TEST(Outline, FindsOnlyKernelsThatAreCertain) {
    EXPECT_THAT(rewritable_in("// kernel void no() {}\nvoid helper() {}\n"
                              "__kernel void sum(global int* sum) { printf(\"}\"); }\nvoid kernel other(void) {}"),
                ElementsAre("sum", "other"));
    EXPECT_THAT(rewritable_in("kernel void a() {}\n#define RUN a()\nkernel void b() { RUN; }"), ElementsAre("b"));
    EXPECT_THAT(rewritable_in("#if A\nkernel void k(int a)\n#else\nkernel void k(float a)\n#endif\n{}"), ElementsAre());
    EXPECT_THAT(rewritable_in("kernel void k() {\n#if A\n{\n#endif\n}\nvoid helper() {}}"), ElementsAre());
}

TEST(Outline, KnowsWhichKernelsCanSeeWorkGroups) {
    EXPECT_FALSE(sees_groups("kernel void k() { /* barrier */ get_global_id(0); } kernel void j() { barrier(1); }"));
    EXPECT_FALSE(sees_groups("#define UNUSED get_local_id(0)\nkernel void k() {}"));
    EXPECT_TRUE(sees_groups("#define A B\n#define B get_local_id(0)\nkernel void k() { A; }"));
    EXPECT_TRUE(sees_groups("int f() { return get_group_id(0); } kernel void k() { f(); }"));
    EXPECT_TRUE(sees_groups("kernel void j() { barrier(1); } kernel void k() { j(); }"));
    EXPECT_TRUE(sees_groups("#define ID(x) get_##x##_id(0)\nkernel void k() { ID(group); }"));
    EXPECT_TRUE(sees_groups("kernel void k() { ID; }", "-DID=get_local_id(0)"));
    EXPECT_TRUE(sees_groups("kernel void k() { get_lo\\\ncal_id(0); }"));
    EXPECT_TRUE(sees_groups("#include HEADER\nkernel void k() {}"));
}

TEST(Rewrite, KeepsEveryLineOfAnyText) {
    const std::vector<std::string> parts{"kernel void k(",
                                         "global int* p",
                                         "p",
                                         ",",
                                         ")",
                                         "(",
                                         "{",
                                         "}",
                                         ") {",
                                         ";",
                                         "void",
                                         " ",
                                         "\n",
                                         "\\\n",
                                         "\"",
                                         "'",
                                         "/*",
                                         "*/",
                                         "//",
                                         "\n#if A\n",
                                         "\n#else\n",
                                         "\n#endif\n",
                                         "\n#define ",
                                         "##",
                                         "__attribute__",
                                         "\\",
                                         "kernel void k(int* p) {"};
    const auto lines = [](const std::string& text) { return std::ranges::count(text, '\n'); };
    const Source nothing = source_from_text("", "");
    const auto added = lines(rewrite(Outline(nothing), {}, {})) - lines(nothing.text);
    std::mt19937 random(1);
    int changed = 0;
    for (int i = 0; i < 6000; ++i) {
        std::string text;
        for (auto count = random() % 16; count > 0; --count)
            text += parts[random() % parts.size()];
        const Source source = source_from_text(text, "");
        const std::string rewritten = rewrite(Outline(source), {{"k", {"p"}}}, {});
        ASSERT_EQ(lines(rewritten), lines(source.text) + added) << text;
        changed += rewritten.ends_with(source.text) ? 0 : 1;
    }
    EXPECT_GT(changed, 30);
}

TEST(Tiling, CoversThePartWithWholeGroupsWithinTheLimits) {
    const GroupLimits limits{256, 1024, {1024, 1024, 64}};
    std::mt19937 random(2);
    const auto extent = [&] { return static_cast<Index>(1 + random() % (1 << random() % 14)); };
    for (int i = 0; i < 3000; ++i) {
        const Extent launch{.global = {extent(), extent(), extent()}, .split = i % 3};
        const Geometry geometry = resolve(launch, limits, /*needs_group=*/i % 5 == 0, "k");
        const Interval part{geometry.has_group() ? 0 : geometry.range().last / (2 + i % 7), geometry.range().last};
        const Tiling tiling(geometry, part, limits, /*on_cpu=*/i % 2 == 0);
        Index items = 0;
        for (const Tile& tile : tiling.tiles()) {
            items += product(tile.size);
            ASSERT_LE(product(tile.group), limits.chosen);
            for (int d = 0; d < 3 && tile.group[0] != 0; ++d)
                ASSERT_TRUE(tile.size[d] % tile.group[d] == 0 && tile.group[d] <= limits.extents[d]);
        }
        ASSERT_EQ(items, part.size() * geometry.items_per_index());
    }
}

} // namespace
} // namespace clfleet::kernel
