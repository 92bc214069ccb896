#include "inspect/builtins.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace clfleet::inspect {
namespace {

constexpr Wide pi = std::numbers::pi_v<Wide>;
constexpr Wide not_a_number = std::numeric_limits<Wide>::quiet_NaN();
constexpr double exact = 0;
constexpr double rounded = 0.5;
constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr double absent = -1;

// The reductions by whole turns are exact, so these two stay accurate for any argument.
Wide sin_pi(Wide x) {
    const Wide turn = std::remainder(x, 2);
    return std::sin(pi * (std::abs(turn) > 0.5L ? std::copysign(1, turn) - turn : turn));
}

Wide cos_pi(Wide x) {
    return std::sin(pi * (0.5L - std::abs(std::remainder(x, 2))));
}

Wide pow_r(Wide x, Wide y) {
    const bool undefined = x < 0 || ((x == 0 || std::isinf(x)) && y == 0) || (x == 1 && std::isinf(y));
    return undefined || std::isunordered(x, y) ? not_a_number : std::pow(std::abs(x), y);
}

Wide root_n(Wide x, int n) {
    const bool even = n % 2 == 0;
    return n == 0 || (even && x < 0) ? not_a_number : std::copysign(std::pow(std::abs(x), 1.0L / n), even ? 1 : x);
}

Wide next_after(Wide x, Wide y, bool is_float) {
    return is_float ? std::nextafter(static_cast<float>(x), static_cast<float>(y))
                    : std::nextafter(static_cast<double>(x), static_cast<double>(y));
}

Wide fraction(Wide x, bool is_float) {
    return std::isinf(x) ? 0 : std::min(x - std::floor(x), next_after(1, 0, is_float));
}

Wide exponent(Wide x) {
    return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1;
}

/// The lowest seven bits of the quotient that goes with `remainder`, with its sign.
Wide quotient_bits(Wide x, Wide y) {
    const Wide rest = std::fmod(x, 128 * y);
    return std::fmod(std::round((rest - std::remainder(rest, y)) / y), 128);
}

/// The one of larger magnitude if `sign` is 1, of smaller if -1.
Wide by_magnitude(Wide x, Wide y, int sign) {
    const Wide lead = sign * (std::abs(x) - std::abs(y));
    return lead > 0 ? x : lead < 0 ? y : sign * std::fmax(sign * x, sign * y);
}

bool is_between(Wide value, Wide least, Wide most) {
    return std::abs(value) >= least && std::abs(value) <= most;
}

bool x_is_ordinary(const Arguments& a) {
    return std::isfinite(a.x) && a.x != 0;
}

bool quotient_exists(const Arguments& a) {
    return std::isfinite(a.x) && std::isfinite(a.y) && a.y != 0;
}

bool gamma_is_finite(const Arguments& a) {
    return is_between(a.x, 0x1p-100L, 30) && (a.x > 0 || a.x != std::floor(a.x));
}

bool half_domain(const Arguments& a) {
    return is_between(a.x, 0x1p-62L, 0x1p16L) && is_between(a.y, 0x1p-62L, 0x1p62L);
}

/// OpenCL promises nothing for these, so only everyday arguments tell anything.
bool everyday(const Arguments& a) {
    return std::ranges::all_of(std::array{a.x, a.y, a.z}, [](Wide value) { return value >= 0x1p-4L && value <= 10; });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TRUTH(value)                                                                                                   \
    [](const Arguments& arguments) -> Wide {                                                                           \
        [[maybe_unused]] const auto& [x, y, z, n, is_float] = arguments;                                               \
        return value;                                                                                                  \
    }
#define OWN(name, arguments, bound, value)                                                                             \
    { #name, #name #arguments, bound, bound, TRUTH(value) }
#define STANDARD(name, arguments, bound) OWN(name, arguments, bound, std::name arguments)
#define QUICK(name, arguments, value)                                                                                  \
    {"half_" #name, "half_" #name #arguments, 8192, absent, TRUTH(value), half_domain}, {                              \
        "native_" #name, "native_" #name #arguments, unbounded, absent, TRUTH(value), everyday                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

// The bounds are those of "Relative Error as ULPs" in the OpenCL C specification.
constexpr Builtin table[] = {
    {"x + y", "x + y", rounded, rounded, TRUTH(x + y)},
    {"x - y", "x - y", rounded, rounded, TRUTH(x - y)},
    {"x * y", "x * y", rounded, rounded, TRUTH(x* y)},
    {"x / y", "x / y", 2.5, rounded, TRUTH(x / y)},
    {"1 / x", "1 / x", 2.5, rounded, TRUTH(1 / x)},
    STANDARD(acos, (x), 4),
    STANDARD(acosh, (x), 4),
    OWN(acospi, (x), 5, std::acos(x) / pi),
    STANDARD(asin, (x), 4),
    STANDARD(asinh, (x), 4),
    OWN(asinpi, (x), 5, std::asin(x) / pi),
    STANDARD(atan, (x), 5),
    STANDARD(atan2, (x, y), 6),
    OWN(atan2pi, (x, y), 6, std::atan2(x, y) / pi),
    STANDARD(atanh, (x), 5),
    OWN(atanpi, (x), 5, std::atan(x) / pi),
    STANDARD(cbrt, (x), 2),
    STANDARD(ceil, (x), exact),
    STANDARD(copysign, (x, y), exact),
    STANDARD(cos, (x), 4),
    STANDARD(cosh, (x), 4),
    OWN(cospi, (x), 4, cos_pi(x)),
    STANDARD(erf, (x), 16),
    STANDARD(erfc, (x), 16),
    STANDARD(exp, (x), 3),
    STANDARD(exp2, (x), 3),
    OWN(exp10, (x), 3, std::pow(10.0L, x)),
    STANDARD(expm1, (x), 3),
    STANDARD(fabs, (x), exact),
    STANDARD(fdim, (x, y), rounded),
    STANDARD(floor, (x), exact),
    STANDARD(fma, (x, y, z), rounded),
    STANDARD(fmax, (x, y), exact),
    STANDARD(fmin, (x, y), exact),
    STANDARD(fmod, (x, y), exact),
    OWN(fract, (x, &second), rounded, fraction(x, is_float)),
    {"fract's floor", "(fract(x, &second), second)", exact, exact, TRUTH(std::floor(x))},
    OWN(frexp, (x, &whole), exact, std::ldexp(x, -static_cast<int>(exponent(x)))),
    {"frexp's exponent", "(frexp(x, &whole), whole)", exact, exact, TRUTH(exponent(x))},
    STANDARD(hypot, (x, y), 4),
    {"ilogb", "ilogb(x)", exact, exact, TRUTH(std::ilogb(x)), x_is_ordinary},
    STANDARD(ldexp, (x, n), rounded),
    {"lgamma", "lgamma(x)", unbounded, unbounded, TRUTH(std::lgamma(x)), everyday},
    {"lgamma_r", "lgamma_r(x, &whole)", unbounded, unbounded, TRUTH(std::lgamma(x)), everyday},
    {lgamma_sign, "(lgamma_r(x, &whole), whole)", exact, exact, TRUTH(std::tgamma(x) < 0 ? -1 : 1), gamma_is_finite},
    STANDARD(log, (x), 3),
    STANDARD(log2, (x), 3),
    STANDARD(log10, (x), 3),
    STANDARD(log1p, (x), 2),
    STANDARD(logb, (x), exact),
    {"mad", "mad(x, y, z)", unbounded, unbounded, TRUTH(std::fma(x, y, z)), everyday},
    OWN(maxmag, (x, y), exact, by_magnitude(x, y, 1)),
    OWN(minmag, (x, y), exact, by_magnitude(x, y, -1)),
    OWN(modf, (x, &second), exact, std::isinf(x) ? 0 : x - std::trunc(x)),
    {"modf's whole part", "(modf(x, &second), second)", exact, exact, TRUTH(std::trunc(x))},
    {"nan", "nan((BITS)n)", exact, exact, TRUTH(not_a_number)},
    OWN(nextafter, (x, y), exact, next_after(x, y, is_float)),
    STANDARD(pow, (x, y), 16),
    OWN(pown, (x, n), 16, std::pow(x, static_cast<Wide>(n))),
    OWN(powr, (x, y), 16, pow_r(x, y)),
    STANDARD(remainder, (x, y), exact),
    OWN(remquo, (x, y, &whole), exact, std::remainder(x, y)),
    {"remquo's quotient", "(remquo(x, y, &whole), whole % 128)", exact, exact, TRUTH(quotient_bits(x, y)),
     quotient_exists},
    STANDARD(rint, (x), exact),
    OWN(rootn, (x, n), 16, root_n(x, n)),
    STANDARD(round, (x), exact),
    OWN(rsqrt, (x), 2, 1 / std::sqrt(x)),
    STANDARD(sin, (x), 4),
    OWN(sincos, (x, &second), 4, std::sin(x)),
    {"sincos's cosine", "(sincos(x, &second), second)", 4, 4, TRUTH(std::cos(x))},
    STANDARD(sinh, (x), 4),
    OWN(sinpi, (x), 4, sin_pi(x)),
    {"sqrt", "sqrt(x)", 3, rounded, TRUTH(std::sqrt(x))},
    STANDARD(tan, (x), 5),
    STANDARD(tanh, (x), 5),
    OWN(tanpi, (x), 6, sin_pi(x) / cos_pi(x)),
    STANDARD(tgamma, (x), 16),
    STANDARD(trunc, (x), exact),
    QUICK(cos, (x), std::cos(x)),
    QUICK(divide, (x, y), x / y),
    QUICK(exp, (x), std::exp(x)),
    QUICK(exp2, (x), std::exp2(x)),
    QUICK(exp10, (x), std::pow(10.0L, x)),
    QUICK(log, (x), std::log(x)),
    QUICK(log2, (x), std::log2(x)),
    QUICK(log10, (x), std::log10(x)),
    QUICK(powr, (x, y), pow_r(x, y)),
    QUICK(recip, (x), 1 / x),
    QUICK(rsqrt, (x), 1 / std::sqrt(x)),
    QUICK(sin, (x), std::sin(x)),
    QUICK(sqrt, (x), std::sqrt(x)),
    QUICK(tan, (x), std::tan(x)),
};

} // namespace

std::span<const Builtin> builtins() {
    return table;
}

} // namespace clfleet::inspect
