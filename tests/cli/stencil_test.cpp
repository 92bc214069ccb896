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
result = stencil('--rule', 'a * (u(-2, 0) + u(1, 1)) + k * u', '--steps', '9', '--boundary', 'mirror',
                 '--field', 'k=k.npy', '--set', 'a=0.3', '--ranks', '3')
print(result.dtype, np.array_equal(result, u))

u = random.integers(0, 256, 101, np.uint8)
np.save('in.npy', u)
for _ in range(20):
    u = np.roll(u, 1) ^ ((u | np.roll(u, -1)) & 15)
result = stencil('--rule', 'rule30.cl', '--steps', '20', '--boundary', 'periodic', '--set', 'mask=15')
print(result.dtype, np.array_equal(result, u))

np.save('in.npy', np.array([1, 0, 0, 0, 0], np.float32))
result = stencil('--rule', '0.5f * (u(-1) + u(1))', '--steps', '1000000000', '--tolerance', '1e-6')
print(np.allclose(result, [1, 0.75, 0.5, 0.25, 0]))
)");
    EXPECT_EQ(outcome.out, "float32 True\nuint8 True\nTrue\n") << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("; converged"));
}

TEST(StencilCommand, ABadRuleIsReportedOnceAtItsLine) {
    const Scratch scratch;
    scratch.write("bad.cl", "float left = u(-1);\nreturn left + missing;\n");
    ASSERT_EQ(scratch.python("import numpy; numpy.save('in.npy', numpy.ones(50, 'f4'))").status, 0);
    const Outcome outcome =
        scratch.shell("CLFLEET_QUIET=1 clfleet stencil in.npy out.npy --rule bad.cl --steps 1 --ranks 2");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("bad.cl:2"), HasSubstr("missing")));
    EXPECT_EQ(outcome.err.find("clfleet: "), outcome.err.rfind("clfleet: ")) << outcome.err;
    EXPECT_FALSE(exists(scratch / "out.npy"));
}

} // namespace
} // namespace clfleet::test
