#pragma once

#include <clfleet/shape.hpp>

#include <vector>

namespace clfleet::test {

struct World {
    Index height;
    Index width;
    std::vector<std::uint8_t> flags;
    std::vector<float> temperatures;
};

/// The reference's step as a plain loop, in float or in double.
template <class Real>
std::vector<Real> serial_heat(const World& world, float alpha, float dt, Index steps);

} // namespace clfleet::test
