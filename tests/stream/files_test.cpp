#include "support.hpp"

#include "support/scratch.hpp"

#include <sys/resource.h>

#include <csignal>

namespace clfleet::test {
namespace {

constexpr ElementType int_type = element_type_of<int>();

/// Rank 0's folder.
struct Folder : Scratch {
    std::filesystem::path shared = fleet().broadcast((*this / "").string());

    std::filesystem::path save(const std::string& name, const std::vector<int>& values, const Shape& shape) const {
        fleet().array_of(values).reshape(shape).save(shared / name);
        return shared / name;
    }
    [[nodiscard]] std::vector<int> load(const std::string& name) const {
        return fleet().load<int>(shared / name).gather();
    }
};

TEST(Stream, FilesAreCreatedUpdatedAndReadAgain) {
    const Folder folder;
    const Shape shape(300, 211);
    const std::vector<int> a = noise(shape.size(), 1);
    const HostArray input = HostArray::open(fleet(), folder.save("a.npy", a, shape));
    const HostArray output = HostArray::create(folder.shared / "b.npy", int_type, shape);
    const Stream blur = Stream(kernel_named("blur").over({211, 300})).chunk(9);
    blur(in(input, halo(1)), out(output, own));
    const std::vector<int> b = blurred(a, std::vector<int>(a.size()), 211);
    EXPECT_TRUE(folder.load("b.npy") == b);
    blur(in(output, halo(1)), out(input, own));
    std::vector<int> expected = blurred(b, a, 211);
    EXPECT_TRUE(folder.load("a.npy") == expected);

    // Elements outside every window are carried over, and the file keeps its shape.
    Stream(kernel_named("twice_in_fours").over(1000).offset(10))(inout(input.reshape(shape.size()), own(4)));
    for (Index i = 40; i < 4040; ++i)
        expected[i] *= 2;
    EXPECT_TRUE(folder.load("a.npy") == expected);
    EXPECT_EQ(HostArray::open(fleet(), folder.shared / "a.npy").shape(), shape);
    fleet().finish();
}

TEST(StreamFiles, ArraysLargerThanTheDeviceFlowThrough) {
    const Folder folder;
    Settings settings = Settings::from_environment();
    settings.memory.count = 2 << 20;
    const Fleet small(settings);
    constexpr Index n = 3'000'001;
    const std::vector<int> a = noise(n, 2);
    Stream(small.compile(stream_kernels).kernel("add").over(n))(
        in(HostArray::open(small, folder.save("a.npy", a, n)), own), in(a, own),
        out(HostArray::create(folder / "c.npy", int_type, n), own));
    EXPECT_TRUE(folder.load("c.npy") == added(a, a));
}

TEST(StreamFiles, FailuresLeaveTheOldOutputWhole) {
    const Folder folder;
    constexpr Index n = 100'000;
    const std::vector<int> a = noise(n, 3);
    const HostArray input = HostArray::open(fleet(), folder.save("a.npy", a, n));
    const HostArray output = HostArray::create(folder.write("c.npy", "old"), int_type, n);
    const Stream add = Stream(kernel_named("add").over(n)).chunk(1000);

    rlimit roomy{};
    getrlimit(RLIMIT_FSIZE, &roomy);
    add(in(input, own), in(a, own), out(HostArray::create("/dev/null", int_type, n), own)); // compiles it
    const rlimit tight{n, roomy.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    EXPECT_THAT([&] { add(in(input, own), in(a, own), out(output, own)); }, fails_with("cannot write", "c.npy"));
    setrlimit(RLIMIT_FSIZE, &roomy);
    EXPECT_THAT([&] { add(in(a, own), in(a, own), out(HostArray::create("/dev/full", int_type, n), own)); },
                fails_with("No space left"));

    const Stream cutting = add.progress([&](double) { std::filesystem::resize_file(folder / "a.npy", 3 * n); });
    EXPECT_THAT([&] { cutting(in(input, own), in(a, own), out(output, own)); }, fails_with("a.npy", "truncated"));
    EXPECT_THAT([&] { (void)HostArray::open(fleet(), folder / "a.npy"); }, fails_with("a.npy"));
    EXPECT_EQ(contents(folder / "c.npy"), "old");
    EXPECT_THAT(folder.names(), testing::ElementsAre("a.npy", "c.npy"));

    add(in(a, own), in(a, own), out(output, own));
    EXPECT_TRUE(folder.load("c.npy") == added(a, a));
}

} // namespace
} // namespace clfleet::test
