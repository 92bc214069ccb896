#pragma once

#include "fft/reference.hpp"

#include <clfleet/fleet.hpp>

#include <ostream>

namespace clfleet::test {

/// One transform of arrays.
struct Trial {
    Shape shape;
    /// 0 for all.
    int axes = 0;
    FftLayout signal = FftLayout::interleaved;
    FftLayout spectrum = FftLayout::interleaved;
    Precision precision = Precision::float32;
    bool in_place = false;
    bool transposed = false;
    FftNorm norm = FftNorm::backward;
};

std::ostream& operator<<(std::ostream& out, const Trial& trial);

/// Expects both directions to agree with the reference on random data, and to leave a separate input unchanged.
void expect_right(const Fleet& fleet, const Trial& trial);

} // namespace clfleet::test
