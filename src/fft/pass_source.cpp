#include "fft/pass_source.hpp"

#include "plan/arithmetic.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace clfleet::fourier {
namespace {

constexpr std::string_view access_source =
#include "fft/access.cl.inc"
    ;
constexpr std::string_view copy_source =
#include "fft/copy.cl.inc"
    ;
constexpr std::string_view untangle_source =
#include "fft/untangle.cl.inc"
    ;

// VkFFT indexes with 32 bits, and pads a length with a large prime factor up to four times.
constexpr Index longest_line = Index{1} << 30;
constexpr Index largest_slice = Index{1} << 28;
constexpr Index most_padding = 4;
constexpr std::size_t own_group = 64;

/// How many lines VkFFT should treat as lying side by side: 1 if a line's own elements are closer.
Index choose_tile(const PassSpec& spec, Index most_lines) {
    if (spec.length == 1 || spec.extents.empty() || spec.from.strides.back() >= spec.from.step)
        return 1;
    // The array's own width makes VkFFT's index the true one. Any other would do, at the price of some arithmetic.
    const Index width = spec.extents.back();
    if (width >= 16 && width <= std::min(most_lines, Index{1} << 20) && is_smooth(width))
        return width;
    return static_cast<Index>(std::min<std::uint64_t>(
        {256, std::bit_ceil<std::uint64_t>(spec.lines()), std::bit_floor<std::uint64_t>(most_lines)}));
}

bool can_halve(const PassSpec& spec) {
    const Side& real = spec.from.layout == FftLayout::real ? spec.from : spec.to;
    return spec.is_real() && spec.length % 2 == 0 && spec.length > 2 && real.step == 1 &&
           std::ranges::all_of(real.strides, [](Index stride) { return stride % 2 == 0; });
}

/// Halving saves half the arithmetic, but forwards it costs a pass over memory, which a GPU's one launch is not worth.
bool gains_by_halving(const PassSpec& spec, const DeviceInfo& device) {
    constexpr std::size_t most_bytes_in_one_launch = 64 << 10;
    return device.kind == DeviceKind::cpu || spec.to.layout == FftLayout::real || !is_smooth(spec.length) ||
           spec.length * 2 * real_size(spec.precision) > most_bytes_in_one_launch;
}

/// A real side of a halved pass, as the complex numbers that its pairs make.
Side paired(Side side, bool halved) {
    if (halved && side.layout == FftLayout::real) {
        side.layout = FftLayout::interleaved;
        for (Index& stride : side.strides)
            stride /= 2;
    }
    return side;
}

/// Whether the side is the array that VkFFT has in mind.
bool is_dense(const PassSpec& spec, const Side& side, const Job& job) {
    const auto tile = static_cast<Index>(job.tile);
    Index expected = static_cast<Index>(job.length) * tile;
    std::size_t axis = spec.extents.size();
    if (tile > 1 && (spec.extents[--axis] != tile || side.strides.back() != 1))
        return false;
    for (; axis-- > 0; expected *= spec.extents[axis])
        if (side.strides[axis] != expected)
            return false;
    return side.step == tile;
}

std::string start_expression(const PassSpec& spec, const Side& side) {
    std::string sum = "0";
    Index faster = 1;
    for (std::size_t axis = spec.extents.size(); axis-- > 0; faster *= spec.extents[axis])
        sum += fmt::format(" + (line) / {}{} * {}", faster, axis == 0 ? "" : fmt::format(" % {}", spec.extents[axis]),
                           side.strides[axis]);
    return sum;
}

std::string write_prelude(const PassSpec& spec, const Arrangement& arrangement) {
    const Job& job = arrangement.job;
    // A copy always tests, so that one kernel serves any count.
    const bool ragged = spec.length == 1 || spec.lines() % arrangement.slice != 0;
    const Index furthest = std::max(spec.reach(spec.from, spec.lines()), spec.reach(spec.to, spec.lines()));
    std::string text = job.is_double ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
    text += fmt::format("typedef {0} real;\ntypedef {0}2 real2;\ntypedef {1} position;\n",
                        job.is_double ? "double" : "float", furthest >> 31 == 0 ? "uint" : "ulong");
    text += fmt::format("#define LENGTH {}u\n#define REAL_LENGTH {}u\n#define TILE {}u\n#define RAGGED {:d}\n"
                        "#define HALVED {:d}\n#define TWIDDLE_ORDER {}\n#define PLAIN {:d}\n",
                        job.length, spec.length, job.tile, ragged, arrangement.halved, spec.twiddle_order, spec.plain);
    for (const auto& [name, given] : {std::pair("FROM", spec.from), std::pair("TO", spec.to)}) {
        const Side side = paired(given, arrangement.halved);
        text += fmt::format("#define {0}_LAYOUT {1}\n#define {0}_REAL {2:d}\n#define {0}_STEP {3}\n"
                            "#define {0}_START(line) ({4})\n#define {0}_DENSE {5:d}\n",
                            name, static_cast<int>(side.layout), given.layout == FftLayout::real, side.step,
                            start_expression(spec, side), !ragged && is_dense(spec, side, job));
    }
    return text.append(access_source);
}

[[noreturn]] void refuse_kernel(std::string_view lack) {
    throw Error(fmt::format("a kernel of VkFFT {} has no {} that clfleet knows. Build with VkFFT 1.2.26 or 1.3.4.",
                            vkfft_version(), lack));
}

/// Turns each `array[index]` into `function(ARGUMENTS, index)`, or each `array[index] = value;` into a call with both.
std::string call_instead(std::string_view source, std::string_view array, std::string_view function, bool assigned) {
    std::string result;
    for (std::size_t at = source.find(array); at != source.npos; at = source.find(array)) {
        const std::size_t close = source.find(']', at);
        const std::size_t first = at + array.size();
        result +=
            fmt::format("{}{}(ARGUMENTS, {}", source.substr(0, at), function, source.substr(first, close - first));
        source.remove_prefix(close + 1);
        if (assigned) {
            const std::size_t equals = source.find_first_not_of(' ');
            const std::size_t end = source.find(';');
            if (source[equals] != '=')
                refuse_kernel("store");
            result += fmt::format(",{}", source.substr(equals + 1, end - equals - 1));
            source.remove_prefix(end);
        }
        result += ')';
    }
    if (result.empty())
        refuse_kernel(function);
    return result.append(source);
}

Step own_step(std::string_view source, const char* kernel, Index items) {
    return {std::string(source), kernel, {static_cast<std::size_t>(round_up(items, own_group))}, {own_group}};
}

} // namespace

Arrangement arrange(const PassSpec& spec, const DeviceInfo& device) {
    if (spec.length > longest_line)
        throw Error(fmt::format("one device cannot transform an axis of {} elements: the limit is 2^30.", spec.length));
    const bool halved = can_halve(spec) && gains_by_halving(spec, device);
    const Index length = halved ? spec.length / 2 : spec.length;
    const auto room = static_cast<Index>(device.largest_buffer / (2 * real_size(spec.precision)));
    const Index most_lines =
        std::max<Index>(std::min(largest_slice, is_smooth(length) ? room : room / most_padding) / length, 1);
    const Index tile = choose_tile(spec, most_lines);
    const Index tiles = divide_up(spec.lines(), tile);
    const Index batches = divide_up(tiles, divide_up(tiles, most_lines / tile));

    Arrangement result{
        .job = {.is_double = spec.precision == Precision::float64,
                .batches = static_cast<std::uint64_t>(batches),
                .length = static_cast<std::uint64_t>(length),
                .tile = static_cast<std::uint64_t>(tile),
                .narrow_elements = spec.from.layout == FftLayout::planar || spec.to.layout == FftLayout::planar},
        .slice = batches * tile,
        .halved = halved};
    result.prelude = write_prelude(spec, result);
    return result;
}

std::string recipe_key(std::string_view model, const Job& job) {
    return fmt::format("fft recipe 1\n{}\n{} {} {} {} {} {}", model, vkfft_version(), job.is_double, job.batches,
                       job.length, job.tile, job.narrow_elements);
}

Recipe copying_recipe(const Job& job) {
    Step step = own_step(copy_source, "copy", static_cast<Index>(job.batches));
    step.buffers = {Step::data, Step::data};
    return {{step}};
}

void redirect(std::vector<Step>& steps, const std::string& prelude) {
    steps.front().source = call_instead(steps.front().source, "inputs[", "load", false);
    steps.back().source = call_instead(steps.back().source, "outputs[", "store", true);
    for (Step& step : steps) {
        const std::size_t end = step.source.find(')', step.source.find("void " + step.kernel));
        if (end == std::string::npos)
            refuse_kernel("signature");
        step.source = prelude + step.source.insert(end, ", PARAMETERS");
    }
}

Step untangling_step(const Arrangement& arrangement) {
    return own_step(arrangement.prelude + std::string(untangle_source), "untangle",
                    arrangement.slice * static_cast<Index>(arrangement.job.length / 2 + 1));
}

} // namespace clfleet::fourier
