#include "cli/commands.hpp"

namespace clfleet::test {
namespace {

constexpr std::string_view kernels =
#include "kernels.cl.inc"
    ;

class RunCommand : public testing::Test {
protected:
    RunCommand() { scratch.write("k.cl", kernels); }

    /// `run` in the program starts the command.
    void python(const std::string& program) const {
        const Outcome outcome = scratch.python(R"(
import numpy as np, os, subprocess
from numpy.testing import assert_array_equal as same
def run(words): subprocess.run([os.environ['CLFLEET_BIN_DIR'] + '/clfleet', 'run'] + words.split(), check=True)
random = np.random.default_rng(1)
)" + program);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
    }

    Scratch scratch;
};

TEST_F(RunCommand, ReadsEveryTypeInEveryVersionOrderAndByteOrder) {
    python(R"(
types = dict(b1='uchar', i1='char', u1='uchar', i2='short', u2='ushort', i4='int', u4='uint', i8='long', u8='ulong',
             f2='half', f4='float', f8='double', c8='float2', c16='double2')
files = [(f'a{code}{order}{ord(end)}', code, order, end) for code in types for order in 'CF' for end in '<>']
change = dict(b1='{0}[i] = !{0}[i];', f2='vstore_half(vload_half(i, {0}) * 2, i, {0});')
parameters = ', '.join(f'global {types[code]}* {name}' for name, code, *_ in files)
body = ' '.join(change.get(code, '{0}[i] += {0}[i];').format(name) for name, code, *_ in files)
open('twice.cl', 'w').write(f'kernel void twice({parameters}) {{ int i = get_global_id(0); {body} }}')
for version, fleet in (1, ''), (2, '--ranks 3'), (3, '--devices 0,0'):
    before = {}
    for name, code, order, end in files:
        numbers = random.integers(0, 2 if code == 'b1' else 60, (7, 3, 5)) * (1 + 2j if code[0] == 'c' else 1)
        before[name] = numbers.astype(end + code, order=order)
        with open(name + '.npy', 'wb') as file:
            np.lib.format.write_array(file, before[name], version=(version, 0))
    run(f'twice.cl twice --global 105 {fleet} ' + ' '.join(f'--inout {name}={name}.npy:own:flat' for name in before))
    for name, code, *_ in files:
        after = np.load(name + '.npy')
        assert after.dtype == np.dtype(code), name
        same(after, ~before[name] if code == 'b1' else 2 * before[name], name)
)");
}

TEST_F(RunCommand, SwapsBetweenLaunchesAndLeavesItsInputAlone) {
    python(R"(
a = random.integers(0, 9, (23, 17)).astype('f4')
np.save('at_12:00.npy', a)
run('k.cl smooth --global 17,23 -D WEIGHT=2 --in a=at_12:00.npy:periodic=1 --out b=b.npy:own --repeat 4 --swap a,b --ranks 3')
same(np.load('at_12:00.npy'), a)
for _ in range(4):
    a = a + 2 * (np.roll(a, 1, 0) + np.roll(a, -1, 0))
same(np.load('b.npy'), a)

z = (a + 1j).astype('c8')
np.save('z.npy', z)
run('k.cl turn --global 23,17 --split 0 --in z=z.npy:own --out turned=t.npy:own --shape turned=23,17 --repeat 3 --swap z,turned --devices 0,0')
same(np.load('t.npy'), z * 1j**3)
)");
}

TEST_F(RunCommand, TakesEveryKindOfArgument) {
    python(R"(
n = 101
planes, pairs, changed = (random.integers(1, 9, shape).astype('i4') for shape in [(2, n), (2 * n,), (n,)])
points = random.integers(0, 9, (n, 4)).astype('f4')
for name, array in dict(planes=planes, pairs=pairs, changed=changed, points=points, line=np.int32([3, -4])).items():
    np.save(name, array)
run(f'''k.cl survey --global 112 --local 16 --devices 0,0,0 --wide-indices --in planes=planes.npy:axis=1
    --in points=points.npy:own --in pairs=pairs.npy:own=2 --inout changed=changed.npy:own --in line=line.npy
    --out reversed=reversed.npy:scatter --shape reversed={n} --out moved=moved.npy:own --shape moved={n}
    --out group_sums=sums.npy:per-group=1 --shape group_sums=7 --out total=total.npy:sum --out least=least.npy:min
    --out most=most.npy:max --set shared=16 --set shift=1,-2.5f,3e1,0 --set big={2**64 - 1} --set n={n}''')
value = planes.sum(0) + pairs[::2] * pairs[1::2]
same(np.load('changed.npy'), changed * 3 - 4 + 15)
same(np.load('reversed.npy'), value[::-1])
same(np.load('moved.npy'), points + [1, -2.5, 30, 0])
same(np.load('sums.npy'), np.add.reduceat(value, range(0, n, 16)))
same([np.load(name + '.npy') for name in ('total', 'least', 'most')], [[value.sum()], [value.min() + 1000], [value.max() - 1000]])
)");
}

TEST_F(RunCommand, RunsBareArgumentsAndRefusesWrongOnesWithoutTouchingAFile) {
    python(R"(
np.save('a.npy', np.arange(60, dtype='f4').reshape(12, 5))
np.save('d.npy', np.arange(60.))
run('k.cl scale --global 60 --in a=a.npy --out b=b.npy --set factor=3 --devices 0,0')
same(np.load('b.npy'), 3 * np.arange(60))
)");
    const std::string before = contents(scratch / "b.npy");
    const std::string scale = "clfleet run k.cl scale --global 60 --out b=b.npy:own ";
    expect_refusal(scratch, scale + "--in a=d.npy --set factor=3", 1,
                   "holds double, but the kernel's parameter 'a' takes float");
    expect_refusal(scratch, scale + "--in a=a.npy", 2, "needs its parameter 'factor'");
    expect_refusal(scratch, scale + "--in x=a.npy --set factor=3", 2, "no parameter 'x'; it has (a, b, factor)");
    expect_refusal(scratch, scale + "--in a=a.npy --set factor=256", 2, "uchar factor must be a number within");
    expect_refusal(scratch, scale + "--inout a=a.npy --set factor=3", 2, "'a' must be given with --in");
    expect_refusal(scratch,
                   "clfleet run k.cl smooth --global 5,12 -D WEIGHT=2 --in a=a.npy:own --out b=b.npy:own --devices 0,0",
                   1, "argument 'a' outside its window");
    EXPECT_EQ(contents(scratch / "b.npy"), before);
    EXPECT_THAT(scratch.names(), testing::ElementsAre("a.npy", "b.npy", "d.npy", "k.cl"));
}

TEST_F(RunCommand, RefusesWrongUsageBeforeItStarts) {
    for (const auto& [options, cause] : std::initializer_list<std::pair<std::string, std::string>>{
             {"--in a", "NAME=VALUE"},
             {"--in a=:own", "ARG=FILE.npy"},
             {"--in a=a.npy:halo", "none of the modifiers"},
             {"--in a=a.npy:own=0", "own must be at least 1"},
             {"--in a=a.npy:own:all", "both own and all"},
             {"--in a=a.npy:halo=1:halo=2", "twice"},
             {"--in a=a.npy:sum", "--out or --inout"},
             {"--in a=a.npy --set a=1", "given twice"},
             {"--out a=x.npy --out b=./x.npy", "both be saved"},
             {"--out a=a.npy --shape a=2,-3", "--shape 2,-3"},
             {"--shape a=2", "which no --in"},
             {"--in a=a.npy --out b=b.npy --swap a,b", "needs --repeat"},
             {"--in a=a.npy --repeat 2 --swap a", "two different"},
             {"--repeat 0", "at least 1"},
             {"--local 7", "must divide"},
             {"--local 2,2", "as many numbers"},
             {"--split 1", "from 0 to 0"}})
        expect_refusal(scratch, "clfleet run k.cl scale --global 60 " + options, 2, cause);
}

} // namespace
} // namespace clfleet::test
