#include "random_problem.hpp"
#include "serial_heat.hpp"

#include "heat/rules.hpp"
#include "support/fleet.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace clfleet::test {
namespace {

using heat::Arithmetic;

/// With no wall round it, and with the temperatures that are hardest to carry through unchanged.
World random_world(Index height, Index width) {
    Dice dice(height);
    World world{height, width};
    const std::array awkward{0.0F, -0.0F, 1.0F, 1e-45F, 1e-39F, 0x1.fffffep-1F};
    for (Index cell = 0; cell < height * width; ++cell) {
        world.flags.push_back(std::max(dice.roll(-4, 2), 0));
        world.temperatures.push_back(dice.roll(0, 2) == 0 ? awkward[dice.roll(0, 5)]
                                                          : static_cast<float>(dice.roll(0, 9999)) / 9999);
    }
    return world;
}

/// Cold but for one edge, so that heat is still spreading after many steps.
World slow_world() {
    World world{48, 28, std::vector<std::uint8_t>(48 * 28), std::vector<float>(48 * 28)};
    std::fill_n(world.flags.begin(), world.width, 1);
    std::fill_n(world.temperatures.begin(), world.width, 1);
    std::fill_n(world.flags.begin() + 20 * world.width, 16, 2);
    return world;
}

std::vector<float> stepped(const World& world, float alpha, float dt, std::initializer_list<Index> stages,
                           Arithmetic arithmetic) {
    auto temperatures = fleet().array<float>({world.height, world.width});
    auto flags = fleet().array<std::uint8_t>(temperatures.shape());
    temperatures.assign(world.temperatures);
    flags.assign(world.flags);
    for (const Index steps : stages)
        heat::advance(fleet(), temperatures, flags, alpha, dt, steps, arithmetic);
    return temperatures.gather();
}

bool same_bytes(const std::vector<float>& a, const std::vector<float>& b) {
    return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0;
}

template <class Real>
double distance(const std::vector<float>& a, const std::vector<Real>& b) {
    double largest = 0;
    for (std::size_t cell = 0; cell < a.size(); ++cell)
        if (const double difference = std::abs(double{a[cell]} - b[cell]); !(difference <= largest))
            largest = difference;
    return largest;
}

TEST(Heat, ExactGivesTheBytesOfTheReference) {
    const World world = random_world(48, 28);
    // Ordinary; inner is 0, so that a walled-in cell has no weight; inner is negative; time runs backwards.
    for (const float dt : {0.3F, 4.0F, 5.0F, -4.0F, 0.0F})
        EXPECT_TRUE(same_bytes(stepped(world, 1, dt, {25}, Arithmetic::exact), serial_heat<float>(world, 1, dt, 25)))
            << dt;
}

TEST(Heat, ExactKeepsSubnormals) {
    const std::vector<float> expected = serial_heat<float>(slow_world(), 0.1F, 0.1F, 60);
    ASSERT_TRUE(
        std::any_of(expected.begin(), expected.end(), [](float t) { return std::fpclassify(t) == FP_SUBNORMAL; }));
    EXPECT_TRUE(same_bytes(stepped(slow_world(), 0.1F, 0.1F, {60}, Arithmetic::exact), expected));
}

TEST(Heat, FastStaysCloseAndLeavesTheBytesOfOtherCells) {
    const World world = random_world(48, 28);
    for (const float dt : {1e-7F, 1e-6F, 0.01F, 1.0F, 5.0F}) {
        const std::vector<float> found = stepped(world, 1, dt, {25}, Arithmetic::fast);
        EXPECT_LT(distance(found, serial_heat<float>(world, 1, dt, 25)), 5e-6) << dt;
        for (std::size_t cell = 0; cell < found.size(); ++cell) {
            if (world.flags[cell] != 0)
                ASSERT_EQ(std::bit_cast<std::uint32_t>(found[cell]),
                          std::bit_cast<std::uint32_t>(world.temperatures[cell]));
            else
                ASSERT_TRUE(!std::signbit(found[cell]) && found[cell] <= 1);
        }
    }
}

TEST(Heat, StagesGiveTheBytesOfOneRun) {
    const World world = random_world(48, 28);
    EXPECT_TRUE(same_bytes(stepped(world, 0.1F, 1, {1, 0, 17, 22}, Arithmetic::fast),
                           stepped(world, 0.1F, 1, {40}, Arithmetic::fast)));
}

TEST(Heat, FastDriftsNoFurtherThanExactFromDoublePrecision) {
    const World world = slow_world();
    for (const auto& [alpha, dt] : {std::pair{0.1F, 0.1F}, {0.1F, 1.0F}, {0.2F, 0.3F}, {0.25F, 0.25F}}) {
        const std::vector<double> truth = serial_heat<double>(world, alpha, dt, 30000);
        EXPECT_LE(distance(stepped(world, alpha, dt, {30000}, Arithmetic::fast), truth),
                  1.5 * distance(serial_heat<float>(world, alpha, dt, 30000), truth))
            << alpha << " " << dt;
    }
}

} // namespace
} // namespace clfleet::test
