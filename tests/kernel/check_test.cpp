#include "kernel/support.hpp"
#include "runtime/fleet_state.hpp"

#include <clfleet/clfleet.hpp>

namespace clfleet::test {
namespace {

constexpr std::string_view source =
#include "suspects.cl.inc"
    ;

/// A fresh program, whose launches count from 1, on several devices.
class Checking : public testing::Test {
protected:
    static Fleet& divided() {
        static Fleet shared = fleet().device_count() > 1 ? fleet() : fleet_with("0,0,0", Check::sampled);
        return shared;
    }

    template <class T>
    static Array<T> numbered(const Shape& shape) {
        Array<T> array = divided().array<T>(shape);
        array.generate([](Index i) { return i % 251 + 2; });
        return array;
    }

    /// A launch of `reach`, to be made later.
    [[nodiscard]] auto reaching(Index n, int distance, const Window& reads, bool wraps = false) const {
        return [=, kernel = program_.kernel("reach"), from = numbered<float>(n), to = divided().array<float>(n)] {
            kernel.over(n).group(16)(in(from, reads), out(to, own), n, distance, wraps);
        };
    }

    Program program_ = divided().compile(source);
};

// Small, modest and large arrays each take another way through the checker.
constexpr std::array<Index, 3> sizes{16 * 61, 16 * 10'007, 16 * 600'011};

TEST_F(Checking, SuggestsTheHaloThatIsNeeded) {
    for (const Index n : sizes) {
        EXPECT_THAT(reaching(n, 1, own), fails_with("kernel 'reach' reads argument 'in'", "window own", "halo(1)"));
        EXPECT_THAT(reaching(n, -3, halo(2)), fails_with("window halo(2)", "Declare halo(3)"));
        EXPECT_NO_THROW(reaching(n, -3, halo(3))());
    }
}

TEST_F(Checking, SuggestsWrapping) {
    EXPECT_THAT(reaching(sizes[1], 2, halo(2), /*wraps=*/true), fails_with("Declare halo(2, periodic)"));
    EXPECT_NO_THROW(reaching(sizes[1], 2, halo(2, periodic), /*wraps=*/true)());
}

TEST_F(Checking, FindsAReadThatAMaximumHidesFromSmallPoisons) {
    const auto from = numbered<int>({300, 320});
    const auto to = divided().array<int>(from.shape());
    EXPECT_THAT([&] { program_.kernel("dilate").over(to)(in(from, own), out(to, own)); },
                fails_with("reads argument 'in'"));
}

TEST_F(Checking, FindsAReadThatOnlySomeRowsMake) {
    const auto from = numbered<float>({301, 64});
    const auto to = divided().array<float>(from.shape());
    EXPECT_THAT([&] { program_.kernel("coarsen").over(to)(in(from, halo(1)), out(to, own)); },
                fails_with("reads argument 'in'"));
}

TEST_F(Checking, RefusesAtomicsOnAScatteredArray) {
    const auto counts = divided().array<int>(256);
    EXPECT_THAT([&] { program_.kernel("count_values").over(999)(in(numbered<int>(999), own), scatter(counts, all)); },
                fails_with("uses atomics", "'counts'"));
}

TEST_F(Checking, FindsWritesPastAnArraysEndInHostMemory) {
    if (!divided().state()->devices().front()->works_in_host_memory())
        GTEST_SKIP() << "other devices have no memory after a buffer to look at";
    const auto counts = divided().array<int>(1);
    EXPECT_THAT([&] { program_.kernel("count_values").over(999)(in(numbered<int>(999), own), reduce(counts, sum)); },
                fails_with("past the end of argument 'counts'"));
}

TEST_F(Checking, ScatterKeepsFieldsThatDifferentDevicesWriteAndRefusesTheirCollision) {
    struct Link {
        int previous, next;
    };
    constexpr int count = 999;
    const auto links = divided().array<Link>(count);
    const Launch link_ring = program_.kernel("link_ring").over(count);
    link_ring(scatter(links, all), 0);
    const std::vector<Link> ring = links.gather();
    for (int i = 0; i < count; ++i) {
        EXPECT_EQ(ring[i].next, (i + 1) % count + 1);
        EXPECT_EQ(ring[i].previous, (i + count - 1) % count + 1);
    }
    EXPECT_THAT([&] { link_ring(scatter(links, all), 1); }, fails_with("'links'", "same bytes of a struct"));
}

TEST_F(Checking, FindsFarAccessesWithoutCrashing) {
    for (const Index n : sizes) {
        EXPECT_THAT(reaching(n, -n / 2, halo(1)), fails_with("argument 'in'", "Declare all"));
        const auto data = divided().array<int>(n);
        EXPECT_THAT([&] { program_.kernel("spill").over(n)(out(data, own), n, n / 4); },
                    fails_with("writes argument 'out'", "scatter with all"));
        EXPECT_EQ(data.max(), 0) << "a refused launch must change nothing";
    }
}

TEST_F(Checking, NamesTheRowsTouched) {
    const Fleet alone = fleet_with("0", Check::all);
    if (alone.device_count() > 1)
        GTEST_SKIP() << "the rows depend on the split";
    const auto from = alone.array_of(counting<float>(64, 1));
    const auto to = alone.array<float>(64);
    const Launch reach = alone.compile(source).kernel("reach").over(64).group(16);
    EXPECT_THAT([&] { reach(in(from, halo(1)), out(to, own), 64, -5, 0); },
                fails_with("indices 32 to 63 of dimension 0", "touches rows 27 to 63", "allows rows 31 to 63"));
}

TEST_F(Checking, ChecksRowsAndColumns) {
    const Kernel blur = program_.kernel("blur");
    for (const Shape& shape : {Shape(61, 67), Shape(307, 5003)}) {
        const auto from = numbered<std::uint8_t>(shape);
        const auto to = divided().array<std::uint8_t>(shape);
        EXPECT_THAT([&] { blur.over(to)(in(from, halo(1)), out(to, own), 2); }, fails_with("Declare halo(2)."));
        EXPECT_THAT([&] { blur.over(to).split(0)(in(from, own.along(1)), out(to, own.along(1)), 2); },
                    fails_with("along axis 1", "Declare halo(2).along(1)"));
        EXPECT_NO_THROW(blur.over(to).split(0)(in(from, halo(2).along(1)), out(to, own.along(1)), 2));
    }
}

TEST_F(Checking, ComparesWithTrueNeighbours) {
    // With one group for each device, the neighbours all lie on other devices.
    for (const Index n : {Index{16} * divided().device_count(), sizes[1]}) {
        auto labels = divided().array<int>(n);
        labels.fill(7);
        const auto same = divided().array<int>(n);
        EXPECT_THAT([&] { program_.kernel("same_as_next").over(n).group(16)(in(labels, own), out(same, own), n); },
                    fails_with("argument 'labels'", "halo(1)"));
    }
}

TEST_F(Checking, FindsWritesToAnInput) {
    for (const Index n : {sizes[0], sizes[1]}) {
        const auto data = numbered<int>(n);
        for (const Window& reads : {Window(own), all})
            EXPECT_THAT([&] { program_.kernel("spill").over(n)(in(data, reads), n, 0); },
                        fails_with("writes argument 'out'", "inout or out"));
    }
}

TEST_F(Checking, LooksAtAllOfASmallArrayAndAtLaunches1248) {
    const Index n = sizes[0];
    std::vector<int> indices = counting<int>(n);
    auto where = divided().array_of(indices);
    const auto from = numbered<int>(n);
    const auto to = divided().array<int>(n);
    const auto launch = [&] {
        program_.kernel("gather").over(n).group(16)(in(where, own), in(from, own), out(to, own));
    };
    for (int i = 0; i < 7; ++i)
        launch();
    indices[50] = n - 1; // far from any cut
    where.assign(indices);
    EXPECT_THAT(launch, fails_with("argument 'in'", "to 975"));
    EXPECT_THAT(launch, fails_with("argument 'in'")) << "trying again must not get it through";
}

TEST_F(Checking, CountsAfreshForOtherDeclarations) {
    const auto rows_within = [](Index radius) {
        return window([radius](Index first, Index last) { return std::vector<Rows>{{first - radius, last + radius}}; });
    };
    for (const auto& [right, wrong] :
         {std::pair(halo(1), halo(1).shift(-1)), std::pair(rows_within(1), rows_within(0))}) {
        for (int i = 0; i < 4; ++i)
            reaching(sizes[0], 1, right)();
        EXPECT_THAT(reaching(sizes[0], 1, wrong), fails_with("argument 'in'"));
    }
}

TEST_F(Checking, RaisesNoFalseAlarmAndPrintsNothing) {
    const Index n = sizes[0];
    auto from = divided().array<float>(n);
    from.fill(-1); // times zero, that differs from the poisons in the sign of the result
    const auto to = divided().array<float>(n);
    const auto counter = divided().array<int>(1);
    const auto tickets = divided().array<int>(n);
    testing::internal::CaptureStdout();
    for (int i = 0; i < 8; ++i)
        EXPECT_NO_THROW(program_.kernel("innocent")
                            .over(n)
                            .group(16)(in(from, own), out(to, own), reduce(counter, sum), out(tickets, own), n, 0.0F));
    divided().finish();
    std::string printed;
    for (const std::string& each : divided().allgather(testing::internal::GetCapturedStdout()))
        printed += each;
    EXPECT_EQ(printed.size(), 8 * std::string_view("last\n").size());
    EXPECT_EQ(counter.at(0), 8 * n);
}

TEST_F(Checking, CanBeTurnedOff) {
    const Fleet unchecked = fleet_with("0,0", Check::off);
    const auto from = unchecked.array_of(counting<float>(64));
    const auto to = unchecked.array<float>(64);
    EXPECT_NO_THROW(unchecked.compile(source).kernel("reach").over(64)(in(from, own), out(to, own), 64, 1, 0));
}

} // namespace
} // namespace clfleet::test
