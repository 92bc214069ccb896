// The world formats and pictures, which need no device.
#include "commands.hpp"
#include "reference.hpp"
#include "world/world.hpp"

#include <clfleet/error.hpp>

#include <png.h>

#include <random>

namespace clfleet::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Reads in two ranges, the later first.
PlainWorld read(const Scratch& scratch, const std::string& bytes) {
    const world::Reader reader{InputFile(scratch.write("in", bytes))};
    const world::Header& header = reader.header();
    std::vector<std::uint8_t> flags(header.cells());
    std::vector<float> temperatures(header.cells());
    const std::size_t cut = header.cells() * 2 / 3;
    for (const auto& [first, count] : {std::pair{cut, header.cells() - cut}, {0, cut}}) {
        reader.read_flags(first, std::span(flags).subspan(first, count));
        reader.read_temperatures(first, std::span(temperatures).subspan(first, count));
    }
    return {static_cast<int>(header.width), static_cast<int>(header.height), header.alpha,
            std::vector<std::uint32_t>(flags.begin(), flags.end()), temperatures};
}

std::string written(const Scratch& scratch, const PlainWorld& plain, world::Format format) {
    const world::Writer writer({std::uint64_t(plain.width), std::uint64_t(plain.height), plain.alpha}, format);
    const std::vector<std::uint8_t> flags(plain.flags.begin(), plain.flags.end());
    write_file(scratch / "out", writer.file_size(), [&](Output& output) {
        const std::size_t cut = flags.size() / 7;
        for (const auto& [first, count] : {std::pair{cut, flags.size() - cut}, {0, cut}}) {
            writer.write_flags(output, first, std::span(flags).subspan(first, count));
            writer.write_temperatures(output, first, std::span(plain.temperatures).subspan(first, count));
        }
        writer.write_frame(output);
    });
    return contents(scratch / "out");
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

PlainWorld small_world() {
    return {3, 2, 0.5F, {0, 1, 2, 0, 0, 0}, {0.25F, 1, 0, 0.125F, 0, 0.75F}};
}

TEST(World, FormatsAgreeWithPrintfAndStrtof) {
    const Scratch scratch;
    for (const auto& [width, height] : {std::pair{1, 1}, {1, 50}, {50, 1}, {1201, 907}}) {
        PlainWorld plain = PlainWorld::random(width, height);
        plain.temperatures[0] = 0x1p-9F; // 0.001953125 is a tie at eight decimals
        const std::string text = plain.text();
        EXPECT_TRUE(written(scratch, plain, world::Format::text) == text);
        EXPECT_TRUE(written(scratch, plain, world::Format::binary) == plain.binary());
        EXPECT_TRUE(read(scratch, plain.binary()).binary() == plain.binary());
        char* next = const_cast<char*>(&text[text.rfind('-') + 1]);
        for (float& temperature : plain.temperatures)
            temperature = std::strtof(next, &next);
        EXPECT_TRUE(read(scratch, text).binary() == plain.binary());
    }
}

TEST(World, OtherSpellingsGiveTheSameWorld) {
    const Scratch scratch;
    const std::string text = small_world().text();
    const std::string binary = small_world().binary();
    for (const std::string& spelling :
         {replaced(text, "\n", "\r\n"), replaced(text, "\n", "\n\n"), replaced(text, "\n", " "),
          replaced(text, " ", " \t "), "\xEF\xBB\xBF" + text, text.substr(0, text.size() - 1), text + "notes",
          replaced(text, "0.25000000", "+2.5E-1"), replaced(text, "0.12500000", ".125"),
          replaced(text, "0.00000000", "1e-60"), replaced(text, "1.00000000", "1"), replaced(text, " 1 2", " 1.0 +2"),
          replaced(binary, "\n", "\r\n"), replaced(binary, "End", " \nEnd"), binary + "notes"})
        EXPECT_EQ(read(scratch, spelling).binary(), binary) << spelling;
}

TEST(World, RefusalsNameTheCause) {
    const Scratch scratch;
    const std::string text = small_world().text();
    const std::string binary = small_world().binary();
    const auto binary_with = [](std::uint32_t flag, float temperature) {
        PlainWorld plain = small_world();
        plain.flags[4] = flag;
        plain.temperatures[5] = temperature;
        return plain.binary();
    };
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "it is empty"},
        {replaced(text, "V0", "V1"), "starts with 'HPCEHeatWorldV1'"},
        {replaced(text, "3 2", "-3 2"), "width is '-3'"},
        {replaced(text, "3 2", "3 0"), "height is '0'"},
        {replaced(text, "0.5\n", "0,5\n"), "alpha is '0,5'"},
        {replaced(text, "0.5\n", "nan\n"), "alpha is 'nan'"},
        {replaced(text, "3 2", "4294967296 4294967296"), "over the limit"},
        {replaced(text, "3 2", "65536 65536"), "truncated after 14 of its 65536 x 65536 flags"},
        {replaced(binary, "3 2", "65536 65536"), "truncated after 13 of its 65536 x 65536 flags"},
        {replaced(text, "0.5\n-", "0.5"), "'-' must follow its sizes"},
        {replaced(text, " 1 2", " 1"), "'-' must follow its 3 x 2 flags, but '0.25000000' does"},
        {replaced(text, " 1 2", " 1 3"), "flag of cell x=2, y=0 is '3'"},
        {replaced(text, "0.75000000", "1.00000012"), "temperature of cell x=2, y=1 is '1.0000001'"},
        {replaced(text, "0.75000000", "0,75000000"), "is '0,75000000'"},
        {replaced(text, "0.75000000", "0.7500000:"), "is '0.7500000:'"},
        {replaced(text, "0.75000000", "-0.1"), "is '-0.1'"},
        {replaced(text, "End", "0.5 End"), "'End' must follow"},
        {replaced(text, "End", std::string(300'000, ' ') + "End"), "longer than the limit"},
        {replaced(binary, "End", "Ended"), "'End' must follow"},
        {binary_with(256, 0), "flag of cell x=1, y=1 is '256'"},
        {binary_with(0, NAN), "temperature of cell x=2, y=1 is 'nan'"},
        {binary_with(0, -1e-45F), "temperature of cell x=2, y=1"},
    };
    for (const auto& entry : cases)
        EXPECT_THAT([&] { read(scratch, entry.first); }, ThrowsMessage<Error>(HasSubstr(entry.second)));
    for (const std::string& whole : {text, binary})
        for (std::size_t length = 0; length + 1 < whole.size(); ++length)
            EXPECT_THROW(read(scratch, whole.substr(0, length)), Error) << length;
}

TEST(World, DamagedFilesAreRefusedOrValid) {
    const Scratch scratch;
    std::mt19937 random(small_world().width);
    for (int round = 0; round < 1000; ++round) {
        std::string bytes = round % 2 == 0 ? small_world().text() : small_world().binary();
        bytes.replace(random() % bytes.size(), random() % 3, random() % 3, bytes[random() % bytes.size()]);
        try {
            const PlainWorld plain = read(scratch, bytes);
            EXPECT_LE(std::ranges::max(plain.flags), 2U);
            EXPECT_LE(plain.distance(std::vector(plain.flags.size(), 0.5)), 0.5);
        } catch (const Error& error) {
            EXPECT_THAT(error.what(), HasSubstr("as a heat world"));
        }
    }
}

TEST(World, PicturesOfEveryWidthShowRowZeroAtTheBottom) {
    const Scratch scratch;
    for (const auto& [width, height] : {std::pair{1, 3}, {2, 3}, {3, 3}, {4, 3}, {1201, 907}}) {
        const PlainWorld plain = PlainWorld::random(width, height);
        scratch.write("world", plain.binary());
        const std::string bmp = succeed(scratch, "clfleet heat render a.PNG -i world; cat world | clfleet heat render");
        EXPECT_TRUE(bmp == plain.bmp());

        png_image image{.version = PNG_IMAGE_VERSION};
        ASSERT_TRUE(png_image_begin_read_from_file(&image, (scratch / "a.PNG").c_str()));
        image.format = PNG_FORMAT_BGR;
        std::string pixels(bmp.size() - 54, '\0');
        const int bottom_up = -static_cast<int>(pixels.size() / height);
        ASSERT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), bottom_up, nullptr));
        EXPECT_TRUE(pixels == bmp.substr(54));
    }
}

TEST(World, MakeBuildsTheMaze) {
    const Scratch scratch;
    EXPECT_THAT(succeed(scratch, "clfleet heat make 9 0.1234567"), HasSubstr("\n9 9 0.123457\n-\n"
                                                                             " 2 2 2 2 2 2 2 2 2\n"
                                                                             " 2 1 1 1 1 1 1 1 2\n"
                                                                             " 2 0 0 0 0 0 0 0 2\n"
                                                                             " 2 2 2 2 2 2 2 0 2\n"
                                                                             " 2 0 0 2 0 0 0 0 2\n"
                                                                             " 2 0 0 2 0 0 0 0 2\n"
                                                                             " 2 0 0 2 1 2 2 2 2\n"
                                                                             " 2 0 0 0 0 0 0 0 2\n"
                                                                             " 2 2 2 2 2 2 2 2 2\n-\n"));
    EXPECT_EQ(succeed(scratch, "clfleet heat make 3 1e-5 1"),
              (PlainWorld{3, 3, 1e-5F, {2, 1, 2, 2, 1, 2, 2, 2, 2}, {0, 0, 0, 0, 1, 0, 0, 0, 0}}.binary()));
    const PlainWorld large = PlainWorld::from_binary(succeed(scratch, "clfleet heat make 900 --binary"));
    EXPECT_EQ(std::ranges::count(large.flags, 2), 4 * 899 + 2 * 599 + 150 + 150);
    EXPECT_EQ(std::ranges::count(large.temperatures, 1), 898);
}

TEST(World, MakeAndRenderGiveTheOriginalsFiles) {
    if (!exists(golden_folder()))
        GTEST_SKIP() << "no " << golden_folder();
    succeed(Scratch(), "golden='" + absolute(golden_folder()).string() + R"('
        clfleet heat make 10 | cmp - "$golden/n10.txt"
        clfleet heat make 33 0.25 0 | cmp - "$golden/n33.txt"
        clfleet heat make 33 0.25 1 | cmp - "$golden/n33.bin"
        for n in 10 64 100; do clfleet heat make $n --binary | cmp - "$golden/n$n.bin"; done
        for picture in "$golden"/*.bmp; do
            clfleet heat render a.bmp -i "${picture%bmp}bin"
            cmp -n 34 a.bmp "$picture"
            cmp -i 42 a.bmp "$picture"
        done)");
}

} // namespace
} // namespace clfleet::test
