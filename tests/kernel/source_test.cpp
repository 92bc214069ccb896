#include "device/build_log.hpp"
#include "kernel/source.hpp"
#include "kernel/support.hpp"
#include "support/scratch.hpp"

#include <clfleet/clfleet.hpp>

#include <fmt/core.h>

namespace clfleet::test {
namespace {

constexpr std::string_view uses_value = "kernel void k(global int* out) { *out = VALUE; }";

int value_from(const std::filesystem::path& file, const std::string& options = "") {
    const auto result = fleet().array<int>(1);
    fleet().compile_file(file, options).kernel("k").over(1)(out(result, own));
    return result.at(0);
}

TEST(Source, ReadsFilesAsPeopleSaveThemAndNoticesAChangedInclude) {
    const Scratch folder;
    std::filesystem::create_directory(folder / "my headers");
    folder.write("my headers/value.h",
                 "\xEF\xBB\xBF#pragma once\r\n#include \"value.h\"\r\nenum { VALUE = \\\r\n 7 };");
    const auto file = folder.write("k.cl", "#ifndef __OPENCL_VERSION__\r#include <stdint.h>\r#endif\r"
                                           "#if 0\n#include <value.h>\n#endif\n"
                                           "/* \n#include \"none.h\" */ # include <value.h> // why\n"
                                           "#include \"value.h\"\n" +
                                               std::string(uses_value));
    const std::string options = fmt::format("-I \"{}\"", (folder / "my headers").string());
    EXPECT_EQ(value_from(file, options), 7);
    folder.write("my headers/value.h", "#define VALUE 8");
    EXPECT_EQ(value_from(file, options), 8);
}

TEST(Source, NoticesAChangeInAFileThatAMacroNames) {
    const Scratch folder;
    const auto file = folder.write("k.cl", "#define HEADER \"value.h\"\n#include HEADER\n" + std::string(uses_value));
    for (const int value : {1, 2}) {
        folder.write("value.h", fmt::format("#define VALUE {}\n", value));
        EXPECT_EQ(value_from(file), value);
    }
}

TEST(Source, ErrorsKeepTheUsersFileAndLine) {
    const Scratch folder;
    folder.write("long.h", "\n\n\n\n\n\n");
    folder.write("bad.h", "\nconstant int a = oops;\n");
    const auto file = folder.write("k.cl", "#ifdef NEVER\n#include \"long.h\"\n#endif\nconstant int b = ouch;\n"
                                           "#include \"bad.h\"\n");
    EXPECT_THAT([&] { (void)fleet().compile_file(file); }, fails_with("does not compile", "k.cl:4", "bad.h:2"));
    EXPECT_THAT([] { (void)fleet().compile("\n#include \"absent.h\""); }, fails_with("<source>:2", "absent.h", "-I"));
}

TEST(Source, NvidiasMessagesGetTheUsersFileAndLine) {
    EXPECT_EQ(device::with_source_places("<kernel>:1:5: a\n<kernel>:4:18: b\n<kernel>:6:1: c\n<kernel>:",
                                         "\n#line 1 \"my file.cl\"\n\n\n#line 20 \"h.h\"\n\n"),
              "<kernel>:1:5: a\nmy file.cl:2:18: b\nh.h:20:1: c\n<kernel>:");
}

TEST(Source, GuardedHeadersThatIncludeEachOtherStayShort) {
    const Scratch folder;
    std::string all;
    for (int i = 0; i < 40; ++i)
        all += fmt::format("#include \"{}.h\"\n", i);
    for (int i = 0; i < 40; ++i)
        folder.write(fmt::format("{}.h", i), fmt::format("#ifndef H{0}\n#define H{0}\n{1}#endif\n", i, all));
    EXPECT_LT(kernel::source_from_file(folder / "0.h", "").text.size(), 200'000);
}

TEST(Source, AHeaderThatAGuardHidesIsIncludedLater) {
    const Scratch folder;
    folder.write("value.h", "#pragma once\n#define VALUE 3\n");
    folder.write("defaults.h", "#ifndef N\n#define N 1\n#include \"value.h\"\n#endif\n");
    const std::string includes = "#include \"defaults.h\"\n#include \"value.h\"\n";
    EXPECT_EQ(value_from(folder.write("k.cl", "#define N 2\n" + includes + std::string(uses_value))), 3);
}

TEST(Source, RefusesWhatIsNotSource) {
    const Scratch folder;
    const auto reading = [](const std::filesystem::path& file) { return [=] { kernel::source_from_file(file, ""); }; };
    EXPECT_THAT(reading(folder.write("loop.h", "#include \"loop.h\"")), fails_with("loop.h", "include guard"));
    EXPECT_THAT(reading(folder.write("wide.cl", std::string_view("\xFF\xFEk\0e\0r\0", 8))), fails_with("UTF-16"));
    EXPECT_THAT(reading(folder / ""), fails_with("cannot read"));
    EXPECT_THAT([] { kernel::source_from_text("", "-D A=\"b"); }, fails_with("closing quote"));
    EXPECT_THAT([] { kernel::source_from_text("", "-I"); }, fails_with("name a folder"));
    EXPECT_THAT([] { (void)fleet().compile(uses_value, "-no-such-option"); }, fails_with("-no-such-option"));
}

} // namespace
} // namespace clfleet::test
