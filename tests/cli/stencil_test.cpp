#include "commands.hpp"

namespace clfleet::test {
namespace {

using ::testing::HasSubstr;

TEST(StencilCommand, AgreesWithNumPy) {
    const Scratch scratch;
    scratch.write("rule30.cl", "\xEF\xBB\xBF// Rule 30, and a parameter\r\nreturn u(-1) ^ ((u | u(1)) & mask);\r\n");
    const Outcome outcome = scratch.python(R"(
import subprocess, numpy as np
def stencil(*words):
    subprocess.run(['clfleet', 'stencil', 'in.npy', 'out.npy', *words], check=True)
    return np.load('out.npy')
random = np.random.default_rng(5)

u, k = random.random((2, 37, 23), np.float32)
np.save('in.npy', np.asfortranarray(u).astype('>f4'))
np.save('k.npy', k)
for _ in range(9):
    wide = np.pad(u, 2, 'symmetric')
    u = np.float32(0.3) * (wide[:-4, 2:-2] + wide[3:-1, 3:-1]) + k * u
result = stencil('--rule', 'a * (u(-2, 0) + u(1, 1)) + k * u', '--steps', ' +9 ', '--boundary', 'Mirror, MIRROR',
                 '--field', 'k = k.npy', '--set', 'a = 0.3f', '--ranks', '3')
print(result.dtype, np.array_equal(result, u))

u = random.integers(0, 256, 101, np.uint8)
np.save('in.npy', u)
for _ in range(20):
    u = np.roll(u, 1) ^ ((u | np.roll(u, -1)) & 15)
result = stencil('--rule', 'rule30.cl', '--steps', '20', '--boundary', 'periodic', '--set', 'mask=15')
print(result.dtype, np.array_equal(result, u))

np.save('in.npy', np.array([1, 0, 0, 0, 0], np.float32))
for steps in '7', '1000000000':
    result = stencil('--rule', '0.5f * (u(-1) + u(1))', '--steps', steps, '--tolerance', '1e-6', '--checkpoint', 'saved')
print(np.allclose(result, [1, 0.75, 0.5, 0.25, 0]))
)");
    EXPECT_EQ(outcome.out, "float32 True\nuint8 True\nTrue\n") << outcome.err;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("no step was tested"), HasSubstr("resumed from step 7; converged")));
}

TEST(StencilCommand, TwoFieldsResumeAfterAKillWithEverySnapshot) {
    const Scratch scratch;
    const Outcome outcome = scratch.python(R"py(
import glob, os, subprocess, time, numpy as np
u, v = np.random.default_rng(7).random((2, 19, 13), np.float32) / 2
np.save('u0.npy', u)
np.save('v0.npy', v)
command = ['clfleet', 'stencil', 'u0.npy', 'u1.npy', '--field', 'v=v0.npy', '--out', 'v=v1.npy', '--rule',
           os.environ['CLFLEET_SOURCE_DIR'] + '/examples/stencils/gray_scott.cl', '--set', 'feed=0.055', '--set',
           'kill=0.062', '--boundary', 'periodic,mirror', '--snapshots', 'frames', '--snapshot-every', '5',
           '--checkpoint', 'saved', '--checkpoint-every', '12', '--steps']
job = subprocess.Popen(command + ['1000000000'])
while job.poll() is None and not os.path.exists('frames/v-000000015.npy'):
    time.sleep(0.002)
job.kill()
job.wait()
whole = [np.load(name) for name in glob.glob('frames/*')]
steps = 5 * len(whole) + 21
subprocess.run(command + [str(steps), '--ranks', '3'], check=True)

def laplacian(f):
    wide = np.pad(f, ((0, 0), (1, 1)), 'symmetric')
    return np.roll(f, 1, 0) + np.roll(f, -1, 0) + wide[:, :-2] + wide[:, 2:] - 4 * f
feed, kill, f = np.float32(0.055), np.float32(0.062), np.float32
expected = {}
for step in range(1, steps + 1):
    reaction = u * v * v
    u, v = (u + f(0.16) * laplacian(u) - reaction + feed * (1 - u),
            v + f(0.08) * laplacian(v) + reaction - (feed + kill) * v)
    if step % 5 == 0:
        expected |= {f'frames/u-{step:09}.npy': u, f'frames/v-{step:09}.npy': v}
print(sorted(glob.glob('frames/*')) == sorted(expected))
print(all(np.array_equal(np.load(name), a) for name, a in (expected | {'u1.npy': u, 'v1.npy': v}).items()))
)py");
    EXPECT_EQ(outcome.out, "True\nTrue\n") << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("resumed from step"));
}

TEST(StencilCommand, AWaveOfDoublesIn3DGoesOnFromItsSnapshots) {
    const Scratch scratch;
    const Outcome outcome = scratch.python(R"py(
import os, numpy as np
u = before = np.random.default_rng(3).random((5, 4, 7))
np.save('in.npy', u)
for step in range(11):
    u, before = 2 * u - before + 0.1 * (np.roll(u, 1, 0) + np.roll(u, -1, 1) + np.roll(u, 2, 2) - 3 * u) + step, u
def wave(words):
    return os.system(f"""clfleet stencil {words} --previous before=u --boundary periodic --set c=0.1 --snapshots s \
        --snapshot-every 4 --rule '2 * u - before + c * (u(-1,0,0) + u(0,1,0) + u(0,0,-2) - 3 * u) + step'""")
print(wave('in.npy out.npy --steps 5 --ranks 2'),
      wave('s/u-000000004.npy out.npy --field before=s/before-000000004.npy --out before=b.npy --first-step 4 --steps 7'),
      np.array_equal(np.load('out.npy'), u), np.array_equal(np.load('b.npy'), before), *sorted(os.listdir('s')))
)py");
    EXPECT_EQ(outcome.out, "0 0 True True before-000000004.npy before-000000008.npy u-000000004.npy u-000000008.npy\n")
        << outcome.err;
}

TEST(StencilCommand, FieldsAndSnapshotsThatMakeNoSenseAreRefused) {
    const Scratch scratch;
    for (const auto& [words, cause] : std::initializer_list<std::pair<const char*, const char*>>{
             {"--out v=v.npy", "add --field v=FILE.npy"},
             {"--field u=u.npy", "read from IN"},
             {"--field k=a.npy --field k=b.npy", "names 'k' twice"},
             {"--field v=v.npy --out v=./out.npy", "would both be saved"},
             {"--field v=v.npy --out v=v.npy --checkpoint saved", "could not resume"},
             {"--previous u2=k --field k=k.npy", "a field that the rule updates"},
             {"--snapshot-every 5", "--snapshots DIR"},
             {"--snapshots s --snapshot-every 0", "at least 1"},
             {"--snapshots s --snapshot-every 5 --field k=s/u-000000005.npy", "--first-step 5"}})
        expect_refusal(scratch, fmt::format("clfleet stencil in.npy out.npy --rule u --steps 9 {}", words), 2, cause);
    expect_refusal(scratch, "echo u >rule.txt; clfleet stencil in.npy out.npy --rule rule.txt --steps 9", 2,
                   "end in .cl");
}

TEST(StencilCommand, ABadRuleIsReportedOnceAtItsLine) {
    const Scratch scratch;
    scratch.write("bad.cl", "float left = u(-1);\nreturn left + missing;\n");
    ASSERT_EQ(scratch.python("import numpy; numpy.save('in.npy', numpy.ones(50, 'f4'))").status, 0);
    const Outcome outcome = scratch.shell(
        "CLFLEET_QUIET=1 clfleet stencil in.npy out.npy --rule bad.cl --steps 1 --ranks 2 --checkpoint s");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("bad.cl:2"), HasSubstr("missing")));
    EXPECT_EQ(outcome.err.find("clfleet: "), outcome.err.rfind("clfleet: ")) << outcome.err;
    EXPECT_THAT(scratch.shell("clfleet stencil in.npy out.npy --rule 'u + 0,25 * u(1)' --steps 1").err,
                HasSubstr("--rule:1:"));
    EXPECT_FALSE(exists(scratch / "out.npy"));
    EXPECT_THAT(scratch.names("s"), ::testing::IsEmpty()) << "the corrected rule would be another job";
}

} // namespace
} // namespace clfleet::test
