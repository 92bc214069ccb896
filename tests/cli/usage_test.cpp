#include "commands.hpp"

namespace clfleet::test {
namespace {

using ::testing::HasSubstr;

/// With these set, starting Open MPI or finding a device would fail.
constexpr const char* bare_machine = "unset OCL_ICD_FILENAMES; export OCL_ICD_VENDORS=$PWD OMPI_MCA_pml=none; ";

TEST(Usage, HelpMakeAndRenderNeedNeitherMpiNorOpenCL) {
    const Scratch scratch;
    const std::string start = bare_machine;
    EXPECT_THAT(succeed(scratch, start + "clfleet --help"),
                AllOf(HasSubstr("--ranks"), HasSubstr("stencil"), HasSubstr("CLFLEET_DEVICES")));
    EXPECT_THAT(succeed(scratch, start + "clfleet --ranks 2 heat step --help"),
                AllOf(HasSubstr("clfleet heat step"), HasSubstr("--exact")));
    EXPECT_THAT(succeed(scratch, start + "clfleet --version"), ::testing::MatchesRegex("clfleet [0-9.]+\n"));
    EXPECT_EQ(succeed(scratch, start + "clfleet heat make --ranks 3 | clfleet heat render | wc -c"), "49206\n");
}

TEST(Usage, MistakesGiveStatusTwoAndOneLine) {
    const Scratch scratch;
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "a command is needed"},
        {"heat", "one of make, render, step"},
        {"heat stir", "'stir' is none of the commands"},
        {"heat make 2", "N must be at least 3"},
        {"heat make ten", "N must be a whole number"},
        {"heat make 10 0,1", "ALPHA must be a finite number, not '0,1'"},
        {"heat make 10 0.1 1 1", "not expected"},
        {"heat step nan", "DT must be a finite number"},
        {"heat step 0.1 -5", "STEPS must be at least 0"},
        {"heat step 0.1 1.5", "STEPS must be a whole number"},
        {"heat step --fast", "--fast"},
        {"heat step --checkpoint-every 5", "needs --checkpoint"},
        {"heat render world.bin", "must end in .png or .bmp"},
        {"devices --ranks 0", "--ranks must be from 1"},
        {"stencil a.npy b.npy --steps 1", "--rule is required"},
        {"stencil a.npy b.npy --rule u --steps 1 --boundary open", "not 'open'"},
        {"stencil a.npy b.npy --rule u --steps 1 --set k", "NAME=VALUE"},
    };
    for (const auto& [arguments, cause] : cases)
        expect_refusal(scratch, bare_machine + ("clfleet " + arguments), 2, cause);
    expect_refusal(scratch, fmt::format("OMPI_MCA_orte_execute_quiet=1 {} 3 clfleet devices --ranks 2", mpirun), 2,
                   "under mpirun");
}

TEST(Usage, CommandsWithoutDevicesPrintOnceUnderMpirun) {
    EXPECT_EQ(succeed(Scratch(), fmt::format("{} 3 clfleet heat make 10 | wc -c", mpirun)), "1354\n");
}

TEST(Usage, DevicesListsEachDeviceOnceWithItsRanks) {
    const Scratch scratch;
    EXPECT_THAT(succeed(scratch, "clfleet devices --devices 0 --ranks 3 | awk '$2 == 0 { print $NF }'"), "0-2\n");
    succeed(scratch, "clfleet --devices 0,0 devices --json > devices.json");
    EXPECT_EQ(scratch
                  .python("import json; job = json.load(open('devices.json')); first = job['devices'][0]\n"
                          "print(job['ranks'], first['used_by_ranks'], first['memory_bytes'] > 0)")
                  .out,
              "1 [0, 0] True\n");
}

} // namespace
} // namespace clfleet::test
