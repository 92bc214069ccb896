#include "fft/lanes.hpp"

#include "device/program.hpp"
#include "fft/pass.hpp"
#include "plan/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

namespace clfleet::fourier {
namespace {

constexpr Index lines_in_a_bundle = 8;
constexpr Index longest_lane = 1 << 14;
constexpr Index largest_radix = 37;
/// Lines that lie side by side are fetched a few cache lines at once, if their scratch then stays in a core's cache.
constexpr std::size_t most_bundles = 4;
constexpr std::size_t cached_scratch = 512 << 10;

enum Form : cl_int { halved_form = 1, to_real_form = 2 };

/// A real line is transformed as half as many complex numbers.
bool takes_pairs(const PassSpec& spec) {
    return spec.is_real() && spec.length % 2 == 0;
}

Index lane_length(const PassSpec& spec) {
    return takes_pairs(spec) ? spec.length / 2 : spec.length;
}

/// Fours come last, since their stage alone skips the twiddles that the last stage does not need.
std::vector<cl_int> radices_of(Index length) {
    std::vector<cl_int> radices;
    for (; length % 4 == 0; length /= 4)
        radices.push_back(4);
    for (cl_int radix = 2; length > 1; ++radix)
        for (; length % radix == 0; length /= radix)
            radices.push_back(radix);
    std::ranges::reverse(radices);
    return radices;
}

/// Where each bin ends, one more place for a real line's last bin, and the radices.
std::vector<cl_int> places_and_radices(Index length) {
    const std::vector<cl_int> radices = radices_of(length);
    std::vector<cl_int> table(length + 1);
    for (Index bin = 0; bin < length; ++bin) {
        Index digits = bin;
        for (const cl_int radix : radices) {
            table[bin] = static_cast<cl_int>(table[bin] * radix + digits % radix);
            digits /= radix;
        }
    }
    table[length] = static_cast<cl_int>(length);
    table.insert(table.end(), radices.begin(), radices.end());
    return table;
}

Index padded_length(Index length) {
    const bool has_stages = std::ranges::all_of(radices_of(length), [](Index radix) { return radix <= largest_radix; });
    return has_stages ? 0 : static_cast<Index>(std::bit_ceil<std::uint64_t>(2 * length - 1));
}

std::vector<cl_int> places_for(Index length, Index padded) {
    if (padded == 0)
        return places_and_radices(length);
    std::vector<cl_int> table = places_and_radices(padded);
    table.insert(table.begin(), length + 1, 0);
    std::iota(table.begin(), table.begin() + length + 1, 0);
    return table;
}

using Precise = std::complex<long double>;

/// Of a power of two of values, given as many `roots`.
std::vector<Precise> spectrum_of(std::vector<Precise> values, std::span<const Precise> roots) {
    const std::size_t half = values.size() / 2;
    std::vector<Precise> next(values.size());
    for (std::size_t run = 1; run <= half; run *= 2, values.swap(next)) {
        for (std::size_t i = 0; i < half; ++i) {
            const std::size_t start = i / run * run;
            next[start + i] = values[i] + values[i + half];
            next[start + i + run] = (values[i] - values[i + half]) * roots[start];
        }
    }
    return values;
}

/// What `convolve` of lanes.cl reads.
template <class Real>
device::Memory convolution_tables(const device::Device& device, Index length, Index padded) {
    const auto root = [](Index power, Index order) {
        return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (power % order) / order);
    };
    std::vector<Precise> roots(padded);
    std::vector<Precise> chirp(length);
    std::vector<Precise> filter(padded);
    for (Index k = 0; k < padded; ++k)
        roots[k] = root(k, padded);
    for (Index k = 0; k < length; ++k) {
        chirp[k] = root(k * k, 2 * length);
        filter[k] = filter[(padded - k) % padded] = std::conj(chirp[k]) / static_cast<long double>(padded);
    }
    filter = spectrum_of(std::move(filter), roots);
    std::vector<std::complex<Real>> tables;
    for (const std::vector<Precise>* table : {&roots, &filter, &chirp})
        for (const Precise value : *table)
            tables.emplace_back(value);
    return device.copy_of(std::as_bytes(std::span(tables)));
}

/// The lines' axes, fastest first.
cl_long4 reversed(const std::vector<Index>& values, Index factor, Index filler) {
    cl_long4 result{{filler, filler, filler, filler}};
    std::transform(values.rbegin(), values.rend(), result.s, [&](Index value) { return value * factor; });
    return result;
}

/// A side as the kernel sees it: the two parts of complex numbers, at distances in reals.
struct Port {
    Plane re;
    Plane im;
    cl_long step;
    cl_long4 strides;
    cl_int elements;

    Port(const PassSpec& spec, const Side& side, const Location& location)
        : re(location[0]), im(side.layout == FftLayout::planar ? location[1] : Plane{}),
          step(side.step * reals_in(side.layout)), strides(reversed(side.strides, reals_in(side.layout), 0)),
          elements(static_cast<cl_int>(spec.line_length(side))) {
        if (side.layout == FftLayout::interleaved) {
            im = {re.buffer, nullptr, re.offset + 1};
        } else if (side.layout == FftLayout::real && takes_pairs(spec)) {
            im = {re.buffer, nullptr, re.offset + step};
            step *= 2;
            elements /= 2;
        }
    }
};

} // namespace

bool LaneFft::suits(const device::Device& device, const PassSpec& spec) {
    return device.works_in_host_memory() && spec.twiddle_order == 0 && spec.length > 1 &&
           lane_length(spec) <= longest_lane;
}

std::string_view LaneFft::source() {
    return
#include "fft/lanes.cl.inc"
        ;
}

LaneFft::LaneFft(const device::Device& device, const PassSpec& spec)
    : padded_(padded_length(lane_length(spec))),
      roots_(roots_of_unity(device, spec.precision, spec.length, spec.length)),
      bundle_bytes_((std::max(lane_length(spec), 2 * padded_) + 1) * lines_in_a_bundle * 2 *
                    real_size(spec.precision)) {
    const std::string options = fmt::format(
        "-w -D real={0} -D real2={0}2 -D real8={0}8 -D real16={0}16 -D LARGEST_RADIX={1} -D MOST_BUNDLES={2} "
        "-D HALVED={3} -D TO_REAL={4}",
        spec.precision == Precision::float64 ? "double" : "float", largest_radix, most_bundles, cl_int{halved_form},
        cl_int{to_real_form});
    kernel_ = device::make_kernel(device, device::build_program(device, source(), options), "transform_lines");
    const std::vector<cl_int> table = places_for(lane_length(spec), padded_);
    places_ = device.copy_of(std::as_bytes(std::span(table)));
    if (padded_ != 0)
        convolution_ =
            (spec.precision == Precision::float64 ? convolution_tables<double>
                                                  : convolution_tables<float>)(device, lane_length(spec), padded_);

    const std::size_t all_bundles = divide_up(spec.lines(), lines_in_a_bundle);
    const std::size_t cores = device.info().compute_units;
    const std::size_t room = std::max<std::size_t>(device.info().largest_buffer / 4 / bundle_bytes_, 1);
    const bool is_strided = spec.from.step > 1 || spec.to.step > 1;
    const std::size_t wanted =
        std::min({(cached_scratch + cached_scratch / 64) / bundle_bytes_, all_bundles / cores, room});
    bundles_ = is_strided ? std::clamp<std::size_t>(wanted, 1, most_bundles) : 1;
    // Several for each core, in case one is held up.
    workers_ = std::max<std::size_t>(std::min({4 * cores, all_bundles / bundles_, room / bundles_}), 1);
}

void LaneFft::enqueue(const device::Device& device, const PassSpec& spec, const Call& call, cl_mem scratch,
                      Index lines) const {
    cl_uint index = 0;
    const auto set = [&](const auto&... values) {
        (device::set_argument(kernel_.get(), index++, sizeof values, &values), ...);
    };
    const Port from(spec, spec.from, call.from);
    const Port to(spec, spec.to, call.to);
    for (const Port* port : {&from, &to})
        set(port->re.buffer, port->re.offset, port->im.buffer, port->im.offset, port->step, port->strides);
    const cl_int form = (takes_pairs(spec) ? halved_form : 0) | (spec.to.layout == FftLayout::real ? to_real_form : 0);
    set(reversed(spec.extents, 1, 1), lines, static_cast<cl_int>(bundles_), static_cast<cl_int>(lane_length(spec)),
        static_cast<cl_int>(padded_), from.elements, to.elements, form, places_.get(), roots_.get(), convolution_.get(),
        scratch);
    const double sign = call.direction == Direction::forward ? 1 : -1;
    const double scale = form == halved_form ? call.scale / 2 : call.scale;
    if (spec.precision == Precision::float64)
        set(sign, scale);
    else
        set(static_cast<float>(sign), static_cast<float>(scale));
    device.commands(call.queue).launch(kernel_.get(), workers_, 1, "launching an FFT");
}

} // namespace clfleet::fourier
