#include "commands.hpp"
#include "reference.hpp"

#include <array>
#include <span>
#include <utility>

namespace clfleet::test {
namespace {

using ::testing::HasSubstr;

constexpr std::array splits{"", "--ranks 2", "--ranks 3", "--ranks 7", "--devices 0,0,0"};

std::string step(const Scratch& scratch, const std::string& world, const std::string& arguments) {
    scratch.write("in", world);
    return succeed(scratch, "clfleet heat step -i in -o out " + arguments + "; cat out");
}

void expect_close(const PlainWorld& result, const PlainWorld& exact) {
    EXPECT_LE(result.distance({exact.temperatures.begin(), exact.temperatures.end()}), 5e-5);
    ASSERT_EQ(result.flags, exact.flags);
    for (std::size_t cell = 0; cell < exact.flags.size(); ++cell)
        ASSERT_TRUE(exact.flags[cell] == 0 || result.temperatures[cell] == exact.temperatures[cell]) << cell;
}

TEST(Heat, ExactGivesTheSerialBytesOnEverySplitAndShape) {
    const Scratch scratch;
    constexpr std::array<std::pair<int, int>, splits.size()> shapes{{{131, 67}, {1, 41}, {53, 29}, {19, 5}, {37, 2}}};
    for (std::size_t i = 0; i < splits.size(); ++i) {
        const PlainWorld world = PlainWorld::random(shapes[i].first, shapes[i].second);
        const float dt = i == 2 ? 20 : 0.3F; // 20 makes a cell's own weight negative
        EXPECT_TRUE(step(scratch, world.binary(), fmt::format("{} 37 1 --exact {}", dt, splits[i])) ==
                    world.stepped(dt, 37).binary())
            << splits[i];
    }
}

TEST(Heat, TheDefaultIsCloseAndTheSameOnEverySplit) {
    const Scratch scratch;
    const PlainWorld world = PlainWorld::random(131, 67);
    const std::string undivided = step(scratch, world.binary(), "0.3 101 --binary");
    expect_close(PlainWorld::from_binary(undivided), world.stepped(0.3F, 101));
    EXPECT_TRUE(step(scratch, world.binary(), "0.3 101 --binary --ranks 2 --devices 0,0,0") == undivided);
}

TEST(Heat, TheDefaultDriftsFromFloat64NoFasterThanExact) {
    const Scratch scratch;
    const PlainWorld world = PlainWorld::from_binary(succeed(scratch, "clfleet heat make 48 --binary"));
    const std::vector<double> truth = world.stepped_in_double(0.1F, 30'000);
    EXPECT_LE(PlainWorld::from_binary(step(scratch, world.binary(), "0.1 30000 --binary")).distance(truth),
              1.5 * world.stepped(0.1F, 30'000).distance(truth));
}

TEST(Heat, PipesCarryLargeWorldsIntact) {
    const Scratch scratch;
    const PlainWorld world = PlainWorld::random(1601, 1409);
    scratch.write("in", world.binary());
    EXPECT_TRUE(succeed(scratch, "cat in | clfleet --ranks 3 heat step 1 0 1 | cat") == world.binary());
    const PlainWorld small = PlainWorld::random(97, 89);
    scratch.write("in", small.text());
    // MPICH's launcher ends the job when more than a pipe's 64 KiB of input wait to be read.
    const std::string forwarded = (launcher_is_hydra() ? PlainWorld::random(41, 37) : small).text();
    scratch.write("forwarded", forwarded);
    EXPECT_TRUE(succeed(scratch, fmt::format("{} 2 clfleet heat step 1 0 < forwarded", mpirun)) == forwarded);
    EXPECT_TRUE(succeed(scratch, "clfleet heat step 1 0 --ranks 2 -i <(cat in) -o /dev/stdout") == small.text());
}

TEST(Heat, ATerminalGetsAProgressBarAndTheDevices) {
    const Scratch scratch;
    succeed(scratch, "clfleet heat make 10 -o world");
    const Outcome outcome =
        scratch.python("import pty; pty.spawn(['clfleet', 'heat', 'step', '--exact', '--ranks', '2', '-i', 'world', "
                       "'-o', 'world'])");
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("%  step "), HasSubstr("1 step of 100 cells"), HasSubstr("2 ranks")));
    EXPECT_THAT(contents(scratch / "world"), HasSubstr("\n 0.00000000 0.00982801 0.00973236 "));
}

/// Each world gets one split in turn; CLFLEET_TEST_ALL_SPLITS=1 gives it all five, and the default arithmetic too.
TEST(Heat, GivesTheOriginalsWorlds) {
    if (!exists(golden_folder()))
        GTEST_SKIP() << "no " << golden_folder();
    const bool all_splits = std::getenv("CLFLEET_TEST_ALL_SPLITS") != nullptr;
    const Scratch scratch;
    std::size_t turn = 0;
    for (const auto& entry : std::filesystem::directory_iterator(golden_folder())) {
        const std::string name = entry.path().stem();
        const std::string ending = entry.path().extension();
        const std::size_t dt = name.find("_dt");
        const std::size_t steps = name.find("_s");
        if (dt == std::string::npos || ending == ".bmp")
            continue;
        SCOPED_TRACE(name + ending);
        const std::string start = contents(golden_folder() / (name.substr(0, dt) + ending));
        const std::string arguments =
            fmt::format("{} {} {:d} ", name.substr(dt + 3, steps - dt - 3), name.substr(steps + 2), ending == ".bin");
        std::string fast;
        for (const char* split :
             all_splits ? std::span(splits).subspan(0) : std::span(splits).subspan(turn % splits.size(), 1)) {
            EXPECT_TRUE(step(scratch, start, arguments + "--exact " + split) == contents(entry)) << split;
            if (all_splits && ending == ".bin") {
                const std::string earlier = std::exchange(fast, step(scratch, start, arguments + split));
                expect_close(PlainWorld::from_binary(fast), PlainWorld::from_binary(contents(entry)));
                EXPECT_TRUE(earlier.empty() || earlier == fast) << split;
            }
        }
        ++turn;
    }
    EXPECT_GE(turn, 11U);
}

} // namespace
} // namespace clfleet::test
