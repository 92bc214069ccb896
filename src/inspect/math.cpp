#include "inspect/math.hpp"

#include "device/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <limits>
#include <numbers>
#include <random>

namespace clfleet::inspect {
namespace {

/// x, y, z and n, as math.cl reads them.
template <class Real>
using Sample = std::array<Real, 4>;

/// Numbers of the kinds on which math libraries go wrong.
template <class Real>
class Numbers {
    using Limits = std::numeric_limits<Real>;

public:
    static constexpr int kinds = 8;

    Real draw(int kind) {
        const Wide sign = uniform(-1, 1) < 0 ? -1 : 1;
        switch (kind) {
        case 0:
            return uniform(-1, 1);
        case 1:
            return uniform(-10, 10);
        case 2: // up to where exp overflows and underflows
            return uniform(-0.75L, 0.75L) * Limits::max_exponent;
        case 3: // any magnitude, subnormal ones too
            return sign * std::exp2(uniform(Limits::min_exponent - Limits::digits, Limits::max_exponent));
        case 4:
            return sign * std::exp2(uniform(-Limits::digits, Limits::digits + 2));
        case 5:
            return sign + uniform(-1, 1) * std::exp2(uniform(-Limits::digits, 0));
        case 6: // where reducing an angle cancels most
            return sign * std::round(std::exp2(uniform(0, 30))) * std::numbers::pi_v<Wide> / 2;
        default:
            return std::round(uniform(-160, 160)) / 4;
        }
    }

    /// Mostly a small power or root, and sometimes one that leaves the type's range.
    Real draw_whole() {
        const Wide reach = uniform(0, 1) < 0.8L ? 12 : 2 * Limits::max_exponent;
        return std::round(uniform(-reach, reach));
    }

private:
    // The standard's distributions differ between libraries, and every machine should get the same samples.
    Wide uniform(Wide least, Wide most) { return least + (most - least) * (bits_() * 0x1p-64L); }

    std::mt19937_64 bits_;
};

template <class Real>
std::vector<Sample<Real>> make_samples() {
    using Limits = std::numeric_limits<Real>;
    std::vector<Real> special{Limits::quiet_NaN()};
    for (const Real value : {Real(0), Limits::denorm_min(), Limits::min(), Real(0.5), Real(1), Real(2), Real(3),
                             Real(1e22), Limits::max(), Limits::infinity()})
        special.insert(special.end(), {value, -value});

    Numbers<Real> numbers;
    std::vector<Sample<Real>> samples;
    for (std::size_t i = 0; i < special.size(); ++i)
        for (std::size_t j = 0; j < special.size(); ++j)
            samples.push_back({special[i], special[j], special[(i + j) % special.size()], static_cast<Real>(j) - 10});
    constexpr int kinds = Numbers<Real>::kinds;
    for (int i = 0; i < 64 * kinds * kinds; ++i)
        samples.push_back({numbers.draw(i % kinds), numbers.draw(i / kinds % kinds),
                           numbers.draw(i / (kinds * kinds) % kinds), numbers.draw_whole()});
    return samples;
}

/// The check of one type on one device.
template <class Real>
class Trial {
    static constexpr bool is_float = std::is_same_v<Real, float>;
    static constexpr const char* type = is_float ? "float" : "double";

public:
    explicit Trial(device::Device& device) : device_(device), samples_(make_samples<Real>()) {
        for (const Builtin& builtin : builtins())
            if (bound_of(builtin) >= 0)
                builtins_.push_back(&builtin);
        const cl_device_info key = is_float ? CL_DEVICE_SINGLE_FP_CONFIG : CL_DEVICE_DOUBLE_FP_CONFIG;
        keeps_subnormals_ = device::query<cl_device_fp_config>(clGetDeviceInfo, device.id(), key) & CL_FP_DENORM;
    }

    /// Runs the kernel, and leaves the judging to another thread while the caller compiles the next.
    std::future<std::vector<MathError>> start() && {
        evaluate();
        return std::async(std::launch::async, [trial = std::move(*this)] {
            std::vector<MathError> errors;
            for (std::size_t i = 0; i < trial.builtins_.size(); ++i)
                errors.push_back(trial.judge(i));
            return errors;
        });
    }

private:
    static double bound_of(const Builtin& builtin) { return is_float ? builtin.float_bound : builtin.double_bound; }

    [[nodiscard]] std::string source() const {
        std::string text =
            fmt::format("#define REAL {}\n#define BITS {}\n#define CASES", type, is_float ? "uint" : "ulong");
        for (std::size_t i = 0; i < builtins_.size(); ++i)
            text += fmt::format(" \\\n    case {}: result = {}; break;", i, builtins_[i]->expression);
        return text + "\n"
#include "inspect/math.cl.inc"
            ;
    }

    void evaluate() {
        results_.resize(builtins_.size() * samples_.size());
        const auto kernel = make_kernel(device_, compile_program(device_, source(), {}), "evaluate");
        const device::Buffer in = device_.allocate(std::span(samples_).size_bytes(), "the math check");
        const device::Buffer out = device_.allocate(std::span(results_).size_bytes(), "the math check");
        device::set_arguments(kernel, in.get(), out.get());
        // Groups of one spare a CPU driver the work of vectorising all this code.
        const std::array<std::size_t, 2> range{samples_.size(), builtins_.size()}, group{1, 1};
        device_.commands().write(in.get(), 0, std::as_bytes(std::span(samples_)));
        device_.commands().launch(kernel.get(), {range, group}, "launching the math check");
        device_.commands().read(out.get(), 0, std::as_writable_bytes(std::span(results_)));
    }

    /// Whether the device may turn an argument or the result into zero.
    [[nodiscard]] bool may_flush(const Builtin& builtin, const Arguments& arguments, Wide truth) const {
        const auto is_subnormal = [](Wide value) {
            return value != 0 && std::abs(value) < std::numeric_limits<Real>::min();
        };
        return (!keeps_subnormals_ || builtin.name.starts_with("half_")) &&
               std::ranges::any_of(std::array{arguments.x, arguments.y, arguments.z, truth}, is_subnormal);
    }

    static std::string describe(const Builtin& builtin, const Sample<Real>& sample, Real result, Wide truth) {
        // The variables are the expression's only words of one letter.
        const auto is_letter = [&](std::size_t at) {
            return at < builtin.expression.size() && builtin.expression[at] >= 'a' && builtin.expression[at] <= 'z';
        };
        std::string call;
        for (std::size_t at = 0; at < builtin.expression.size(); ++at) {
            const std::size_t variable = std::string_view("xyzn").find(builtin.expression[at]);
            if (variable < sample.size() && !is_letter(at - 1) && !is_letter(at + 1))
                call += fmt::format("{}", sample[variable]);
            else
                call += builtin.expression[at];
        }
        return fmt::format("{} gives {} instead of {}", call, result, static_cast<Real>(truth));
    }

    [[nodiscard]] MathError judge(std::size_t number) const {
        const Builtin& builtin = *builtins_[number];
        MathError worst{std::string(builtin.name), type, 0, bound_of(builtin)};
        for (std::size_t i = 0; i < samples_.size(); ++i) {
            const auto [x, y, z, n] = samples_[i];
            const Arguments arguments{x, y, z, static_cast<int>(n), is_float};
            if (builtin.domain && !builtin.domain(arguments))
                continue;
            const Wide truth = builtin.truth(arguments);
            const Real result = results_[number * samples_.size() + i];
            if (const double error = ulp_error(result, truth);
                error > worst.ulp && !may_flush(builtin, arguments, truth)) {
                worst.ulp = error;
                worst.worst_case = describe(builtin, samples_[i], result, truth);
            }
        }
        // The host's own answers are a few of their last places off.
        const double doubt = std::ldexp(4, std::numeric_limits<Real>::digits - std::numeric_limits<Wide>::digits);
        worst.within_bound = worst.ulp <= worst.bound + doubt;
        return worst;
    }

    device::Device& device_;
    std::vector<Sample<Real>> samples_;
    std::vector<const Builtin*> builtins_;
    std::vector<Real> results_;
    bool keeps_subnormals_;
};

} // namespace

template <class Real>
double ulp_error(Real result, Wide truth) {
    using Limits = std::numeric_limits<Real>;
    if (result == truth || (std::isnan(result) && std::isnan(truth)))
        return 0;
    // An infinite result stands for everything from here on.
    const Wide overflow = std::ldexp(Wide(1), Limits::max_exponent);
    if (std::isinf(result) && std::copysign(1, result) * truth >= overflow)
        return 0;
    if (std::isnan(result) || !std::isfinite(truth))
        return std::numeric_limits<double>::infinity();
    const Wide value = std::isinf(result) ? std::copysign(overflow, result) : result;
    const int binade = std::clamp(std::ilogb(truth), Limits::min_exponent - 1, Limits::max_exponent - 1);
    return static_cast<double>(std::ldexp(std::abs(value - truth), Limits::digits - 1 - binade));
}

template double ulp_error(float, Wide);
template double ulp_error(double, Wide);

std::vector<MathError> measure_math(device::Device& device) {
    auto floats = Trial<float>(device).start();
    const std::vector<MathError> doubles =
        device.info().has_double ? Trial<double>(device).start().get() : std::vector<MathError>();
    std::vector<MathError> errors = floats.get();
    errors.insert(errors.end(), doubles.begin(), doubles.end());
    return errors;
}

} // namespace clfleet::inspect
