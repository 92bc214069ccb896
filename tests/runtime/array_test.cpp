#include "support/fleet.hpp"

#include <clfleet/error.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace clfleet {
namespace {

using test::fleet;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<int> counting(Index count, int first = 0) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

TEST(Array, EnumsAreSummedInSixtyFourBitsLikeTheirIntegers) {
    auto bytes = fleet().array<std::byte>(1000);
    bytes.fill(std::byte{200});
    EXPECT_EQ(bytes.sum(), 200'000U);
}

TEST(Array, ElementsOfThreeLanesAreNotSummed) {
    std::array<float, 3> total{};
    const AnyArray points = fleet().array({NumberKind::real, sizeof total, total.size()}, 100);
    EXPECT_THAT([&] { points.reduce_to(Reduction::sum, total.data()); }, ThrowsMessage<Error>(HasSubstr("no sum")));
}

TEST(Array, StartsAsZerosAndFillsWithAnyElement) {
    struct Particle {
        float x, y, mass;
        bool operator==(const Particle&) const = default;
    };
    auto particles = fleet().array<Particle>({1001, 3});
    EXPECT_THAT(particles.local(), Each(Particle{}));
    particles.fill({1, 2, 3});
    EXPECT_THAT(particles.gather(), Each(Particle{1, 2, 3}));
    EXPECT_THAT(particles.copy().gather(), Each(Particle{1, 2, 3}));
    particles.fill({});
    EXPECT_THAT(particles.local(), Each(Particle{}));
}

TEST(Array, GeneratesByFlatIndexOrByAxesWhateverTheNumberOfRows) {
    for (const Index rows : {0, 1, 2, 101}) {
        auto a = fleet().array<int>({rows, 7, 5});
        a.generate([](Index i, Index j, Index k) { return (i * 7 + j) * 5 + k; });
        EXPECT_EQ(a.gather(), counting(a.size()));
        a.reshape({rows * 7, 5}).generate([](Index y, Index x) { return y * 5 + x + 1; });
        EXPECT_EQ(a.gather(), counting(a.size(), 1));
        a.generate([](Index i) { return i + 2; });
        EXPECT_EQ(a.local(), counting(a.local_rows().size() * 35, a.local_rows().first * 35 + 2));
    }
}

TEST(Array, LargeOneSurvivesStagingAndATripThroughOneRank) {
    const std::vector<int> values = counting(6'000'011);
    const Rank root = fleet().ranks() - 1;
    auto a = fleet().array<int>(values.size());
    a.assign(fleet().rank() == root ? values : std::vector<int>(), root);
    EXPECT_TRUE(a.gather(0) == (fleet().rank() == 0 ? values : std::vector<int>()));
    EXPECT_EQ(a.sum(), std::int64_t{6'000'011} * 6'000'010 / 2);
}

TEST(Array, WritingSomeElementsKeepsTheRest) {
    auto a = fleet().array<int>({13, 10});
    a.fill(-1);
    a.write_elements(17, 90, counting(90, 17).data(), 0);
    std::vector<int> expected(130, -1);
    std::iota(&expected[17], &expected[107], 17);
    EXPECT_EQ(a.gather(), expected);
    EXPECT_EQ(a.at(10, 6), 106);
    EXPECT_EQ(a.at(107), -1);
}

TEST(Array, CopyIsIndependentAndReshapeIsNot) {
    auto a = fleet().array<int>({11, 4});
    a.assign_local(counting(a.local_rows().size() * 4, a.local_rows().first * 4));
    const auto copy = a.copy();
    a.reshape(44).fill(7);
    EXPECT_EQ(copy.gather(), counting(44));
    EXPECT_THAT(a.gather(), Each(7));
}

TEST(Array, OnDeviceLetsOtherCodeWriteTheRows) {
    auto a = fleet().array<int>({301, 3});
    a.on_device(Access::out, [](const DeviceRows& part) {
        const std::vector<int> values = counting(part.rows.size() * 3, part.rows.first * 3);
        EXPECT_EQ(clEnqueueWriteBuffer(part.queue, part.buffer, CL_TRUE, part.offset * sizeof(int),
                                       values.size() * sizeof(int), values.data(), 0, nullptr, nullptr),
                  CL_SUCCESS);
    });
    EXPECT_EQ(a.gather(), counting(903));
}

TEST(Array, ReductionsSeeEveryElementOnceAtRaggedSizes) {
    for (const Index size : {1, 2, 15, 16, 17, 64, 1001, 200'003}) {
        auto a = fleet().array<int>(size);
        a.generate([](Index i) { return -1 - i; });
        EXPECT_EQ(a.sum(), -size * (size + 1) / 2);
        EXPECT_EQ(a.min(), -size);
        EXPECT_EQ(a.max(), -1);
    }
    EXPECT_EQ(fleet().array<int>(0).sum(), 0);
}

TEST(Array, SumsNeitherWrapNorDrift) {
    auto bytes = fleet().array<std::uint8_t>(1000);
    bytes.fill(255);
    EXPECT_EQ(bytes.sum(), 255'000);
    auto waves = fleet().array<std::complex<float>>(3'000'001);
    waves.fill({0.1F, -1});
    EXPECT_NEAR(waves.sum().real(), 300'000.1, 3);
    EXPECT_EQ(waves.sum().imag(), -3'000'001);
}

TEST(Array, NanWinsAMaximum) {
    auto a = fleet().array<float>(1000);
    a.generate([](Index i) { return i == 500 ? NAN : 1; });
    EXPECT_TRUE(std::isnan(a.max()));
}

TEST(Array, MisuseIsNamed) {
    auto a = fleet().array<int>({3, 4});
    const auto says = [](const char* text) { return ThrowsMessage<Error>(HasSubstr(text)); };
    EXPECT_THAT([&] { (void)a.at(3, 0); }, says("(3, 0) is outside the shape (3, 4)"));
    EXPECT_THAT([&] { (void)a.reshape(13); }, says("cannot reshape (3, 4) to (13,)"));
    EXPECT_THAT([&] { a.assign(counting(11)); }, says("11 values for 12 elements"));
    EXPECT_THAT([&] { Array<float>{a}; }, says("holds int, not float"));
    EXPECT_THAT([] { (void)fleet().array<int>({-1, 4}); }, says("negative"));
    EXPECT_THAT([] { (void)fleet().array<int>({1L << 40, 1L << 40}); }, says("2^56"));
    EXPECT_THAT([] { (void)fleet().array<int>(0).min(); }, says("empty array has no min"));
    EXPECT_THAT([] { (void)fleet().array<std::complex<float>>(1).max(); }, says("maximum of complex float"));
}

} // namespace
} // namespace clfleet
