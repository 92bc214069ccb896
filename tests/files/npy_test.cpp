#include "shared_scratch.hpp"

#include <clfleet/error.hpp>

#include <future>

#include <sys/stat.h>

namespace clfleet::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

using NpyFiles = InSharedFolder;

TEST_F(NpyFiles, LoadAndSaveAgreeWithNumPy) {
    on_first_rank([&] {
        EXPECT_EQ(scratch
                      .python(R"(
import numpy as np
count = np.arange(1201 * 3 * 907).reshape(1201, 3, 907)
samples = {'large': count.astype('f4'), 'bytes': count[:2, :, :5].astype('u1'), 'one': np.array(2.5 - 1j),
           'none': np.zeros((0, 4), 'i2'), 'flags': count[:7, 0, 0] % 2 == 0, 'vectors': count[:5, :, :4].astype('f4')}
for name, array in samples.items():
    np.save(name + '.plain.npy', array)
    np.save(name + '.npy', array.astype(array.dtype.newbyteorder('>'), order='F'))
)")
                      .err,
                  "");
    });
    for (const std::string name : {"large", "bytes", "one", "none", "flags", "vectors"}) {
        for (const char* ending : {".npy", ".plain.npy"}) {
            fleet().load(folder / (name + ending)).save(folder / "out");
            EXPECT_TRUE(contents(folder / "out") == contents(folder / (name + ".plain.npy"))) << name << ending;
        }
    }
    EXPECT_EQ(fleet().load<float>(folder / "large.npy").at(1200, 1, 5), (1200 * 3 + 1) * 907 + 5);
    EXPECT_EQ(fleet().load<std::complex<double>>(folder / "one.npy").at(0), std::complex(2.5, -1.0));

    const auto vectors = fleet().load<cl_float4>(folder / "vectors.npy");
    EXPECT_EQ(vectors.shape(), Shape(5, 3));
    EXPECT_EQ(vectors.at(4, 2).s[3], (4 * 3 + 2) * 907 + 3);
    vectors.save(folder / "out");
    EXPECT_EQ(contents(folder / "out"), contents(folder / "vectors.plain.npy"));
}

TEST_F(NpyFiles, StructsSurviveARoundTripThroughAPipe) {
    struct Particle {
        float position;
        std::int32_t name;
        std::int32_t charge;
    };
    auto particles = fleet().array<Particle>({1000});
    particles.generate([](Index i) { return Particle{0.5F * i, static_cast<int>(i), -1}; });
    std::future<Outcome> other_end;
    on_first_rank([&] {
        ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), S_IRWXU), 0);
        other_end = std::async(std::launch::async, [&] { return scratch.shell("cat pipe > copy"); });
    });
    particles.save(folder / "pipe");
    on_first_rank([&] {
        other_end.wait();
        other_end = std::async(std::launch::async, [&] { return scratch.shell("cat copy > pipe"); });
    });
    const Particle last = fleet().load<Particle>(folder / "pipe").at(999);
    EXPECT_EQ(last.position, 499.5F);
    EXPECT_EQ(last.name, 999);
}

TEST_F(NpyFiles, EveryRankThrowsTheSameErrorAndCanGoOn) {
    const auto refuses = [](const std::function<void()>& call, const char* cause) {
        EXPECT_THAT(call, ThrowsMessage<Error>(HasSubstr(cause)));
    };
    const auto array = fleet().array<double>({9, 3});
    array.save(folder / "a.npy");
    fleet().array<double>({9, 4}).save(folder / "b.npy");
    refuses([&] { return fleet().load<float>(folder / "a.npy"); }, "holds double where float is wanted");
    refuses([&] { return fleet().load<cl_double4>(folder / "a.npy"); }, "needs a last axis of 4");
    refuses([&] { array.save(folder / "no/a.npy"); }, "no/a.npy': No such file");
    refuses([&] { array.save("/dev/full"); }, "No space left");

    const bool last = fleet().rank() == fleet().ranks() - 1;
    refuses([&] { return fleet().load(folder / (last ? "absent" : "a.npy")); }, "absent': No such file");
    if (fleet().ranks() > 1)
        refuses([&] { return fleet().load(folder / (last ? "b.npy" : "a.npy")); }, "not the same file");
    on_first_rank([&] { EXPECT_THAT(scratch.names(), ElementsAre("a.npy", "b.npy")); });
}

} // namespace
} // namespace clfleet::test
