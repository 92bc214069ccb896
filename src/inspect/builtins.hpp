#pragma once

#include <span>
#include <string_view>

namespace clfleet::inspect {

/// More precise than double on most hosts.
using Wide = long double;

/// One sample. Its numbers are exact in the type under test.
struct Arguments {
    Wide x;
    Wide y;
    Wide z;
    int n;
    bool is_float;
};

/// A math built-in of OpenCL C, or one of its two results.
struct Builtin {
    std::string_view name;
    /// In terms of math.cl's variables.
    std::string_view expression;
    /// In ulp, for the full profile. Negative where the type has no such built-in.
    double float_bound;
    double double_bound;
    Wide (*truth)(const Arguments&);
    /// Where OpenCL defines the result, if not everywhere.
    bool (*domain)(const Arguments&) = nullptr;
};

/// OpenCL promises no accuracy for lgamma_r, so a driver that gets this wrong, as NVIDIA's does, still conforms.
inline constexpr std::string_view lgamma_sign = "lgamma_r's sign";

std::span<const Builtin> builtins();

} // namespace clfleet::inspect
