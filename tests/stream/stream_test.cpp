#include "support.hpp"

#include "stream/rounds.hpp"

namespace clfleet::test {
namespace {

TEST(Stream, AddsWithAnyChunkAndCountsEveryByte) {
    constexpr Index n = 10'007;
    const std::vector<int> a = noise(n, 1);
    const std::vector<int> b = noise(n, 2);
    for (const Index chunk : {97, 1000, 10'006, 1'000'000}) {
        std::vector<int> c(n, -1);
        const StreamReport report =
            Stream(kernel_named("add").over(n)).chunk(chunk)(in(a, own), in(b, own), out(c, own));
        EXPECT_TRUE(c == added(a, b)) << chunk;
        Index chunks = 0;
        std::uint64_t bytes = 0;
        for (const StreamReport::Device& device : report.devices) {
            chunks += device.chunks;
            bytes += device.bytes;
            EXPECT_TRUE(chunk != 97 || device.chunks > 0);
        }
        EXPECT_EQ(chunks, (n + chunk - 1) / chunk);
        EXPECT_EQ(bytes, 3 * n * sizeof(int));
    }
}

TEST(Stream, ChoosesChunksForOrdinaryAndPinnedArrays) {
    constexpr Index n = 2'500'003;
    const std::vector<int> a = noise(n, 1);
    const PinnedArray<int> b(fleet(), n);
    const PinnedArray<int> c(fleet(), n);
    EXPECT_EQ(std::ranges::count(c, 0), n);
    std::ranges::copy(a, b.begin());
    std::vector<int> d(n);
    double done = 0;
    const Stream add = Stream(kernel_named("add").over(n)).progress([&](double part) { done = part; });
    add(in(a, own), in(b, own), out(c, own));
    add(in(c, own), in(b, own), out(d, own));
    EXPECT_TRUE(d == added(added(a, a), a));
    EXPECT_TRUE(fleet().ranks() > 1 || done == 1);
}

TEST(Stream, HalosOnRowsAndColumnsKeepTheBorder) {
    const Shape shape(61, 37);
    const std::vector<int> a = noise(shape.size(), 3);
    const std::vector<int> old = noise(shape.size(), 4);
    for (const int axis : {0, 1}) {
        for (const Index chunk : {1, 7}) {
            std::vector<int> b = old;
            Stream(kernel_named("blur").over({37, 61}).split(1 - axis))
                .chunk(chunk)(in({a, shape}, halo(1).along(axis)), out({b, shape}, own.along(axis)));
            EXPECT_EQ(b, blurred(a, old, 37)) << axis << ' ' << chunk;
        }
    }
}

TEST(Stream, PeriodicHalosWrap) {
    constexpr Index n = 3000;
    const std::vector<int> a = noise(n, 5);
    std::vector<int> b(n);
    Stream(kernel_named("roll").over(n)).chunk(512)(in(a, halo(1, periodic)), out(b, own));
    for (Index i = 0; i < n; ++i)
        ASSERT_EQ(b[i], a[(i + n - 1) % n] - a[(i + 1) % n]) << i;
}

TEST(Stream, OneUnwrittenByteKeepsItsValue) {
    constexpr Index n = 5001;
    const PinnedArray<unsigned> pinned(fleet(), n);
    std::vector<unsigned> ordinary(n);
    for (const std::span<unsigned> values : {std::span(ordinary), std::span(pinned.data(), n)}) {
        for (const int skipped : {-1, 1, 9002, 14'002, 4 * 5001 - 2}) {
            std::ranges::fill(values, 0xABABABAB);
            Stream(kernel_named("all_but").over(n)).chunk(101)(out(values, own), skipped);
            const auto bytes = std::as_bytes(values);
            for (int i = 0; i < 4 * n; ++i)
                ASSERT_EQ(bytes[i], static_cast<std::byte>(i == skipped ? 0xAB : i)) << i << ' ' << skipped;
        }
    }
}

TEST(Stream, ARunningMinimumInAnOutputKeepsItsOldValues) {
    const std::vector<unsigned> values(5001, 9);
    for (int pass = 0; pass < 3; ++pass) {
        std::vector<unsigned> least(values.size(), 4);
        Stream(kernel_named("keep_least").over(values.size())).chunk(101)(in(values, own), out(least, own));
        EXPECT_EQ(least, std::vector<unsigned>(values.size(), 4));
    }
}

TEST(Stream, ReducesWithATableIntoHostMemoryAndArrays) {
    constexpr Index n = 20'000;
    const std::vector<int> keys = noise(n, 6);
    std::vector<int> table = counting<int>(16);
    std::ranges::reverse(table);
    std::vector<int> counts(16, 100);
    std::vector<int> expected = counts;
    for (const int key : keys)
        ++expected[table[key % 16]];
    const Array<int> least = fleet().array_of(std::vector{50});
    Stream(kernel_named("tally").over(n))
        .chunk(700)(in(keys, own), in(fleet().array_of(table), all), reduce(counts, sum), reduce(least, minimum));
    EXPECT_EQ(counts, expected);
    EXPECT_EQ(least.at(0), 3);
}

TEST(Stream, GroupsAndOffsetsAreThoseOfTheWholeLaunch) {
    const std::vector<int> a = noise(16 + 50 * 8, 7);
    std::vector<int> sums(51, -1);
    Stream(kernel_named("group_sums").over(50 * 8).group(8).offset(16))
        .chunk(20)(in(a, own), out(sums, per_group()), local(8));
    for (Index group = 0; group < 50; ++group)
        EXPECT_EQ(sums[group], std::accumulate(&a[16 + 8 * group], &a[16 + 8 * group] + 8, 50));
    EXPECT_EQ(sums[50], -1);
}

TEST(Stream, WorksOnOneArrayPassedTwiceAndAtOddAddresses) {
    std::vector<int> a = noise(4001, 8);
    const std::vector<int> old = a;
    Stream(kernel_named("add").over(4001)).chunk(300)(in(a, own), in(old, own), out(a, own));
    EXPECT_EQ(a, added(old, old));

    a = old;
    Stream(kernel_named("twice_in_fours").over(1000)).chunk(300)(inout(std::span(a).subspan(1), own(4)));
    a[0] *= 2;
    EXPECT_EQ(a, added(old, old));

    std::vector<int> none;
    Stream(kernel_named("twice_in_fours").over(0))(inout(none, own(4)));
}

TEST(Stream, AWrongWindowIsAnErrorBeforeAnythingIsWritten) {
    for (const Index n : {3000, 300'000}) {
        const std::vector<int> a = noise(n, 9);
        std::vector<int> b(n);
        const Stream roll = Stream(kernel_named("roll").over(n)).chunk(n / 10);
        EXPECT_THAT([&] { roll(in(a, own), out(b, own)); }, fails_with("reads argument 'a' outside its window"));
        EXPECT_THAT([&] { roll(in(a, halo(1)), out(b, own)); }, fails_with("reads argument 'a'", "periodic"));
        EXPECT_THAT([&] { roll(in(a, all), out(b, own.shift(1))); }, fails_with("writes argument 'b'"));
        EXPECT_EQ(std::ranges::count(b, 0), n);
    }
}

TEST(Stream, RefusesWhatItCannotDo) {
    const std::vector<int> a(1000);
    std::vector<int> b(1001);
    const std::vector<float> reals(1000);
    const std::span first = std::span(b).first(1000);
    const Stream roll = Stream(kernel_named("roll").over(1000)).chunk(100);
    EXPECT_THAT([&] { roll(in(a, all), out(a, own)); }, fails_with("'b'", "const"));
    EXPECT_THAT([&] { roll(in(a, all), out(b, halo(1))); }, fails_with("'b'", "two chunks would both write row 99"));
    EXPECT_THAT([&] { roll(in(first, all), out(std::span(b).subspan(1), own)); }, fails_with("overlaps argument 'a'"));
    EXPECT_THAT([&] { roll(in(reals, all), out(b, own)); }, fails_with("an array of float"));
    EXPECT_THAT([&] { roll(fleet().array<int>(1000), out(b, own)); }, fails_with("'a'", "Declare it"));
    EXPECT_THAT([&] { roll(in(a, all), out(first.first(10), own)); }, fails_with("past the 10 rows"));
    EXPECT_THAT([&] { (void)roll.chunk(0); }, fails_with("at least 1"));
    EXPECT_THAT([&] { HostArray(a, Shape(3, 3)); }, fails_with("(3, 3)"));
}

TEST(StreamRanks, ResultsCanGoToOneRank) {
    const std::vector<int> a = noise(5000, 10);
    std::vector<int> c(5000);
    const Rank last = fleet().ranks() - 1;
    Stream(kernel_named("add").over(5000)).chunk(50).results_on(last)(in(a, own), in(a, own), out(c, own));
    EXPECT_EQ(c == added(a, a), fleet().rank() == last);
}

TEST(StreamRanks, SkippedElementsKeepTheValuesOfTheRankWithTheResults) {
    const Rank last = fleet().ranks() - 1;
    const Shape shape(96, 64);
    const std::vector<int> a = noise(shape.size(), 1);
    std::vector<int> b(shape.size());
    Stream(kernel_named("add").over(shape.size())).chunk(128).results_on(last)(in(a, own), in(a, own), out(b, own));
    Stream(kernel_named("blur").over({64, 96}))
        .chunk(2)
        .results_on(last)(in({a, shape}, halo(1)), out({b, shape}, own));
    for (Index row = 0; fleet().rank() == last && row < shape.rows(); ++row)
        EXPECT_EQ(b[row * 64], 2 * a[row * 64]) << row;
}

TEST(StreamRanks, SoDoesASingleSkippedElement) {
    const Shape shape(96, 64);
    const std::vector<int> a = noise(shape.size(), 1);
    std::vector<int> b(shape.size());
    b.back() = fleet().rank() == 0 ? 7 : 0;
    b[50 * 64] = b.back();
    Stream(kernel_named("blur").over({64, 96})).chunk(2).results_on(0)(in({a, shape}, halo(1)), out({b, shape}, own));
    if (fleet().rank() == 0) {
        EXPECT_EQ(b.back(), 7);
        EXPECT_EQ(b[50 * 64], 7);
    }
}

TEST(StreamRanks, InputsThatDifferInOneElementAreRefused) {
    if (fleet().ranks() == 1)
        GTEST_SKIP();
    std::vector<int> a(300'001);
    a.back() = fleet().rank();
    std::vector<int> c(a.size());
    EXPECT_THAT([&] { Stream(kernel_named("add").over(a.size()))(in(a, own), in(a, own), out(c, own)); },
                fails_with("ranks 0 and 1 hold different values"));
}

TEST(StreamRanks, InputsThatDifferBetweenRanksAreRefused) {
    if (fleet().ranks() == 1)
        GTEST_SKIP();
    const std::vector<int> a = noise(5000, fleet().rank() == 2 ? 1 : 0);
    std::vector<int> c(5000);
    EXPECT_THAT([&] { Stream(kernel_named("add").over(5000))(in(a, own), in(a, own), out(c, own)); },
                fails_with("ranks 0 and 2 hold different values"));
}

TEST(StreamRounds, FasterRanksTakeMoreAndAllEndTogether) {
    const std::vector<double> speeds{300, 100, 0};
    std::vector<Index> taken(3);
    double elapsed = 0;
    Index next = 0;
    for (stream::Rounds rounds(4000, {1, 1, 0}); !rounds.is_over();) {
        std::vector<double> seconds;
        for (const Interval share : rounds.shares()) {
            EXPECT_EQ(std::exchange(next, share.last), share.first);
            taken[seconds.size()] += share.size();
            seconds.push_back(share.empty() ? 0 : static_cast<double>(share.size()) / speeds[seconds.size()]);
        }
        EXPECT_LT(std::ranges::max(seconds), 2.1);
        elapsed += std::ranges::max(seconds);
        rounds.next(seconds);
    }
    EXPECT_EQ(next, 4000);
    EXPECT_NEAR(taken[0], 3000, 10);
    EXPECT_EQ(taken[2], 0);
    EXPECT_NEAR(elapsed, 10, 0.1);
}

} // namespace
} // namespace clfleet::test
