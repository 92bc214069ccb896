#include "commands.hpp"
#include "reference.hpp"

namespace clfleet::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// `kill_job PID STEP [saving]` waits until the checkpoint is past STEP, and kills the process; with `saving`, at a
/// moment when it has the next checkpoint open.
constexpr const char* kill_job = R"sh(
saved_step() { sed -n '2{s/step //p;q}' saved/clfleet.checkpoint 2>/dev/null || echo 0; }
kill_job() {
    while kill -0 $1 && (($(saved_step) <= $2)); do sleep 0.01; done
    while [ "$3" ] && kill -STOP $1 && ! ls -l /proc/$1/fd | grep -c '/saved/[#.]' >/dev/null; do kill -CONT $1; done
    kill -KILL $1
    ! wait $job
}
)sh";

TEST(Checkpoint, AJobKilledAgainAndAgainGivesTheSameBytesOnOtherRanks) {
    const Scratch scratch;
    const PlainWorld world = PlainWorld::random(61, 47);
    scratch.write("in", world.binary());
    const int reached = std::stoi(succeed(scratch, second_rank + kill_job + R"sh(
        step="clfleet heat step 0.01 1000000000 --exact -i in -o out --checkpoint saved --checkpoint-every 7"
        $step & job=$!
        kill_job $job 20 saving
        before=$(saved_step)
        $step --ranks 3 & job=$!
        while kill -0 $job && (($(saved_step) == before)); do sleep 0.01; done
        kill_job $(second_rank $job) $before
        saved_step)sh"));
    EXPECT_THAT(scratch.names(), ElementsAre("in", "saved"));
    scratch.write("saved/.clfleet.checkpoint.0123.clfleet-part", "as a job on several hosts may leave");

    const Outcome last = scratch.shell(
        fmt::format("clfleet heat step 0.01 {} 1 --exact -i in --checkpoint saved --ranks 2", reached + 100));
    EXPECT_THAT(last.err, HasSubstr(fmt::format("resumed from step {}", reached)));
    EXPECT_TRUE(last.out == world.stepped(0.01F, reached + 100).binary());
    EXPECT_THAT(scratch.names("saved"), ElementsAre("clfleet.checkpoint"));
}

TEST(Checkpoint, AStoredFileOfVersionOneResumes) {
    const Scratch scratch;
    const PlainWorld world = PlainWorld::from_binary(succeed(scratch, "clfleet heat make 10 --binary | tee in"));
    const Outcome outcome = scratch.shell(R"(mkdir saved
        cp "$CLFLEET_SOURCE_DIR/tests/cli/version1.checkpoint" saved/clfleet.checkpoint
        clfleet heat step 0.1 1000 1 --exact -i in --checkpoint saved)");
    EXPECT_THAT(outcome.err, HasSubstr("resumed from step 400"));
    EXPECT_EQ(outcome.out, world.stepped(0.1F, 1000).binary());
    expect_refusal(scratch, "clfleet heat step 0.2 1000 1 --exact -i in --checkpoint saved", 1,
                   R"(another job, with "dt = 0.1" where this one has "dt = 0.2")");
}

TEST(Checkpoint, StencilResumesWithItsStepNumber) {
    const Scratch scratch;
    const Outcome outcome = scratch.python(R"(
import os, numpy as np
np.save('in.npy', np.zeros(40, np.int32))
command = 'clfleet stencil in.npy out.npy --rule "u(1) + step" --boundary periodic --checkpoint saved --steps '
print(os.system(command + '30'), os.system(command + '100 --ranks 2'), *set(np.load('out.npy').tolist()))
)");
    EXPECT_EQ(outcome.out, "0 0 4950\n") << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("resumed from step 30"));
}

} // namespace
} // namespace clfleet::test
