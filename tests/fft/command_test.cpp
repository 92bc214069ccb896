#include "support/scratch.hpp"

#include <gmock/gmock.h>

namespace clfleet::test {
namespace {

using testing::HasSubstr;

/// Runs `command` on in.npy, which holds `input`, and expects out.npy to hold `expected` of the input `a`.
void expect_like_numpy(const std::string& input, const std::string& command, const std::string& expected,
                       const std::string& type) {
    const Scratch folder;
    const std::string start = "import numpy as np\nnoise = np.random.default_rng(1).normal\n";
    ASSERT_EQ(folder.python(start + "np.save('in.npy', " + input + ")").err, "");
    const Outcome outcome = folder.shell(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Outcome verdict =
        folder.python(start + "a, ours = np.load('in.npy'), np.load('out.npy')\nright = " + expected +
                      "\nerror = np.linalg.norm(ours - right) / np.linalg.norm(right)\n"
                      "limit = 2e-6 if ours.real.itemsize == 4 else 1e-14\n"
                      "print(ours.dtype, ours.shape == right.shape, error < limit or error)");
    EXPECT_EQ(verdict.out, type + " True True\n") << command << verdict.err;
}

TEST(Command, TransformsAllAxesOnSeveralRanks) {
    expect_like_numpy("noise(size=(2, 4)).astype('f4')", "clfleet fft in.npy out.npy --ranks 2", "np.fft.fftn(a)",
                      "complex64");
}

TEST(Command, WidensIntegersAndHalves) {
    expect_like_numpy("np.arange(-5, 7, dtype='i2').reshape(3, 4)", "clfleet fft in.npy out.npy --real --last 1",
                      "np.fft.rfft(a)", "complex128");
    expect_like_numpy("noise(size=4).astype('f2')", "clfleet fft in.npy out.npy --inverse",
                      "np.fft.ifft(a.astype('f8'))", "complex64");
}

TEST(Command, CutsOrPadsBinsToTheLength) {
    for (const std::string bins : {"2", "5"})
        expect_like_numpy("noise(size=(2, " + bins + ", 2)) @ [1, 1j]",
                          "clfleet fft in.npy out.npy --inverse --real --last 1 --length 5", "np.fft.irfft(a, 5)",
                          "float64");
}

TEST(Command, RefusesWrongUsageAndWritesNothing) {
    const Scratch folder;
    ASSERT_EQ(folder.python("import numpy as np\nnp.save('in.npy', np.ones(4, 'c8'))").status, 0);
    for (const std::string options : {"--length 4", "--last 0", "--inverse --real --length 0"})
        EXPECT_EQ(folder.shell("clfleet fft in.npy out.npy " + options).status, 2) << options;
    const Outcome outcome = folder.shell("clfleet fft in.npy out.npy --real");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("not of complex float"));
    EXPECT_THAT(folder.names(), testing::ElementsAre("in.npy"));
}

TEST(Command, RealFftExampleAgreesWithNumpy) {
    expect_like_numpy("np.fft.rfft(np.arange(4096.0))", "example-real_fft out.npy",
                      "np.fft.irfft(2 * a.real + 4j * a.imag)", "float64");
}

} // namespace
} // namespace clfleet::test
