// Each failure gives one message and status 1, soon, and leaves the old output file and nothing else.
#include "commands.hpp"
#include "reference.hpp"

namespace clfleet::test {
namespace {

using ::testing::HasSubstr;

class Failure : public ::testing::Test {
protected:
    Failure() {
        scratch.write("in", world.binary());
        scratch.write("out", "old");
    }

    void TearDown() override {
        EXPECT_EQ(contents(scratch / "out"), "old");
        EXPECT_THAT(scratch.names(), ::testing::ElementsAre("in", "out"));
    }

    void expect_step_fails(const std::string& setup, const std::string& cause) const {
        expect_refusal(scratch, setup + " timeout 30 clfleet heat step --exact --ranks 3 -i in -o out", 1, cause);
    }

    Scratch scratch;
    PlainWorld world = PlainWorld::random(600, 500);
};

TEST_F(Failure, ATruncatedWorld) {
    expect_step_fails("truncate -s -1000 in;", "truncated after 299751 of its 600 x 500 temperatures");
}

TEST_F(Failure, ABadCellThatOnlyTheLastRankReadsEndsEveryRank) {
    world.flags.back() = 3;
    scratch.write("in", world.binary());
    // The shells linger so that the launcher kills none before all have spoken.
    const Outcome outcome = scratch.shell(fmt::format(
        "CLFLEET_QUIET=1 OMPI_MCA_orte_execute_quiet=1 {} 3 sh -c 'clfleet heat step -i in -o out; echo $?; sleep 1'",
        mpirun));
    EXPECT_EQ(outcome.out, "1\n1\n1\n");
    EXPECT_THAT(outcome.err, HasSubstr("flag of cell x=599, y=499 is '3'"));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

TEST_F(Failure, AKilledRankIsReported) {
    // The checkpoint shows that both ranks are running.
    const Outcome outcome = scratch.shell(second_rank + R"sh(
        export CLFLEET_QUIET=1
        clfleet heat step 0.1 2000000000 --exact --ranks 2 -i in -o out --checkpoint ../saved & job=$!
        while kill -0 $job && [ ! -e ../saved/clfleet.checkpoint ]; do sleep 0.01; done
        kill -KILL $(second_rank $job)
        wait $job || { sleep 0.2; exit 1; })sh");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    // MPICH's launcher adds a notice that nothing turns off.
    const std::string message = "clfleet: rank [01] was killed[^\n]*\n";
    EXPECT_THAT(outcome.err, ::testing::MatchesRegex(launcher_is_hydra() ? ".*" + message + ".*" : message));
}

TEST_F(Failure, NoOpenCL) {
    expect_step_fails("unset OCL_ICD_FILENAMES; OCL_ICD_VENDORS=$PWD", "OpenCL");
}

TEST_F(Failure, TooLittleDeviceMemory) {
    expect_step_fails("CLFLEET_MEMORY=600K", "memory");
}

TEST_F(Failure, AnOutputThatCannotBeWritten) {
    expect_refusal(scratch, "ulimit -f 100; clfleet heat make 600 -o out", 1, "'out': File too large");
    expect_refusal(scratch, "clfleet heat render -i in > /dev/full", 1, "standard output: No space left");
    expect_refusal(scratch, "clfleet heat make 600 | true", 1, "Broken pipe");
    expect_refusal(scratch, "clfleet heat step 1 0 --ranks 2 -i in > /dev/full", 1, "No space left");
    expect_refusal(scratch, "timeout 30 clfleet heat step 1 1000000000 -i in -o no/out", 1, "'no/out': No such file");
}

TEST_F(Failure, AnInputThatIsMissingOrEndlessNonsense) {
    expect_refusal(scratch, "clfleet heat render out -i absent", 1, "'absent': No such file");
    expect_refusal(scratch, "timeout 30 clfleet heat render out < /dev/zero", 1, "longer than the limit");
}

TEST_F(Failure, APictureThatWouldReplaceAWorld) {
    expect_refusal(scratch, "clfleet heat render in <in", 2, "would replace the world");
}

TEST_F(Failure, AMalformedNpyFile) {
    expect_refusal(scratch, "clfleet --ranks 2 stencil in out --rule u --steps 1", 1, "'in' as a .npy file");
}

} // namespace
} // namespace clfleet::test
