// Every engine on arrays of more than 2^32 elements, against formulas worked out on the host:
//
//     cmake --build build --target huge-tests
//     CLFLEET_TEST_SIDE=65536 build/bin/huge-tests        # also under mpirun, or with CLFLEET_DEVICES=0,0,0
//
// The arrays have a little over that number squared of elements; any power of two from 256 on will do. At 65536 the
// transforms need 70 GiB of device memory, and the rest 13 GiB of it, 13 GiB of host memory and 9 GiB of disk.
#include "files/shared_scratch.hpp"

#include <clfleet/clfleet.hpp>

#include <atomic>
#include <numbers>

namespace clfleet::test {
namespace {

using Byte = std::uint8_t;
using Complex = std::complex<float>;

constexpr std::string_view kernels =
#include "kernels.cl.inc"
    ;

const char* const asked_side = std::getenv("CLFLEET_TEST_SIDE");
const Index width = asked_side ? std::atol(asked_side) : 256;
/// 33 / 32 of the width has no prime factor that slows an FFT.
const Index height = width + width / 32;
const Index size = height * width;

Byte noise(Index i) {
    return static_cast<Byte>(static_cast<std::uint64_t>(i) * 0x9E3779B97F4A7C15 >> 56);
}

Byte noise_plus_next_row(Index i) {
    return noise(i) + (i + width < size ? noise(i + width) : 0);
}

Index count_wrong(Index first, std::span<const std::byte> bytes, const auto& expected) {
    Index wrong = 0;
    for (Index i = 0; i < std::ssize(bytes); ++i)
        wrong += static_cast<Byte>(bytes[i]) != static_cast<Byte>(expected(first + i));
    return wrong;
}

void expect_everywhere(const AnyArray& array, const auto& expected) {
    std::atomic<Index> seen = 0;
    std::atomic<Index> wrong = 0;
    array.read_local([&](Index first, std::span<const std::byte> bytes) {
        seen += std::ssize(bytes);
        wrong += count_wrong(first, bytes, expected);
    });
    EXPECT_EQ(seen, array.local_rows().size() * array.shape().row_size());
    EXPECT_EQ(wrong, 0);
}

/// Calls `check(flat index, value)` for runs at both ends, and round 2^31 and 2^32 at the full size.
template <class T>
void sample(const Array<T>& array, const auto& check) {
    std::vector<T> run(1000);
    for (const Index first : {Index{0}, width * width / 2 - 500, width * width - 500, array.size() - 1000}) {
        array.read_elements(first, std::ssize(run), run.data());
        for (Index i = 0; i < std::ssize(run) && !testing::Test::HasFailure(); ++i)
            check(first + i, run[i]);
    }
}

class Huge : public InSharedFolder {
protected:
    void SetUp() override {
        if (!asked_side)
            GTEST_SKIP() << "set CLFLEET_TEST_SIDE";
    }

    static Launch launch(std::string_view kernel, const Range& range) {
        static const Program program = fleet().compile(kernels);
        return program.kernel(kernel).over(range).wide_indices();
    }

    static Array<Byte> noisy() {
        auto array = fleet().array<Byte>({height, width});
        launch("make_noise", {width, height})(out(array, own));
        return array;
    }
};

TEST_F(Huge, AKernelWithHalos) {
    const auto to = fleet().array<Byte>({height, width});
    launch("add_next_row", {width, height})(in(noisy(), halo(1)), out(to, own), width, size);
    expect_everywhere(to, noise_plus_next_row);
}

TEST_F(Huge, AKernelOverOneDimension) {
    const auto from = fleet().array<Byte>(size);
    const auto to = fleet().array<Byte>(size);
    launch("make_noise", size)(out(from, own));
    launch("add_next_row", size)(in(from, halo(width)), out(to, own), width, size);
    expect_everywhere(to, noise_plus_next_row);
}

TEST_F(Huge, HostAccessFillAndCopy) {
    auto array = fleet().array<Byte>({height, width});
    array.generate(noise);
    const auto places = fleet().array<std::uint64_t>(height);
    launch("last_place", height)(in(array.copy(), own), width, out(places, own));
    EXPECT_EQ(places.at(height - 1), (size - 1) * 256 + noise(size - 1));

    array.fill(7);
    const Byte odd_one = 9;
    array.write_elements(size - 5, 1, &odd_one);
    expect_everywhere(array, [](Index i) { return i == size - 5 ? 9 : 7; });
}

TEST_F(Huge, Reductions) {
    auto array = fleet().array<Byte>(size);
    array.fill(3);
    const std::array<Byte, 2> extremes{1, 200};
    array.write_elements(size - 77, 2, extremes.data());
    EXPECT_EQ(array.sum(), 3 * (size - 2) + 201);
    EXPECT_EQ(array.min(), 1);
    EXPECT_EQ(array.max(), 200);

    const auto counts = fleet().array<std::uint32_t>(256);
    launch("count_values", {width, height})(in(noisy(), own), reduce(counts, sum));
    std::vector<std::uint32_t> expected(256);
    for (Index i = 0; i < size; i += 1024)
        ++expected[noise(i)];
    EXPECT_EQ(counts.gather(), expected);
}

class HugeStencil : public Huge, public testing::WithParamInterface<int> {};

// The rule moves the grid by one cell along its first axis, and adds 1.
TEST_P(HugeStencil, Steps) {
    constexpr Index steps = 5;
    const Shape shape = std::array{Shape(size), Shape(height, width), Shape(height / 8, 32, width / 4)}[GetParam() - 1];
    const char* rule = std::array{"u(1) + 1", "u(1,0) + 1", "u(1,0,0) + 1"}[GetParam() - 1];
    auto grid = fleet().array<Byte>(shape);
    grid.generate(noise);
    Stencil(fleet(), rule).field("u", grid).boundary(Boundary::periodic).run(steps);
    expect_everywhere(grid, [shift = steps * shape.row_size()](Index i) {
        return noise(i + shift < size ? i + shift : i + shift - size) + steps;
    });
}

INSTANTIATE_TEST_SUITE_P(Axes, HugeStencil, testing::Values(1, 2, 3), testing::PrintToStringParamName());

TEST_F(Huge, AStreamOverHostMemory) {
    std::vector<Byte> from(size);
    std::vector<Byte> to(size);
    noisy().read_elements(0, size, from.data());
    Stream(launch("add_next_row", size))(in(from, halo(width)), out(to, own), width, size);
    EXPECT_EQ(count_wrong(0, std::as_bytes(std::span(to)), noise_plus_next_row), 0);
}

TEST_F(Huge, SaveStreamAndLoad) {
    noisy().save(folder / "from.npy");
    std::ifstream file(folder / "from.npy", std::ios::binary);
    EXPECT_EQ(file.seekg(-1, std::ios::end).get(), noise(size - 1));
    EXPECT_EQ(file.tellg(), 128 + size);

    const auto from = HostArray::open(fleet(), folder / "from.npy");
    const auto to = HostArray::create(folder / "to.npy", from.type(), from.shape());
    Stream(launch("add_next_row", {width, height}))(in(from, halo(1)), out(to, own), width, size);
    expect_everywhere(fleet().load<Byte>(folder / "to.npy"), noise_plus_next_row);
}

std::complex<double> turn(Index part, Index whole) {
    return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(part % whole) / static_cast<double>(whole));
}

TEST_F(Huge, FftOfABatch) {
    constexpr Index length = 256;
    auto data = fleet().array<Complex>({size / length, length});
    // Each line is one impulse, whose place and height depend on the line. Lines that are not sampled stay zeros.
    std::vector<Index> lines{0, width * width / 2 / length, width * width / length + 1, size / length - 1};
    for (const Index line : lines) {
        const Complex impulse(1 + line % 7);
        data.write_elements(line * length + line % 251, 1, &impulse);
    }
    FftPlan(data, {.axes = 1}).forward();
    sample(data, [&](Index i, Complex value) {
        const Index line = i / length;
        const double impulse = std::ranges::count(lines, line) * (1 + line % 7);
        EXPECT_LT(std::abs(std::complex<double>(value) - impulse * turn(line % 251 * (i % length), length)), 1e-4) << i;
    });
}

/// In place, with an impulse in the second row and one in the last but one.
class HugePlane : public Huge {
protected:
    struct Impulse {
        Index y;
        Index x;
        float value;
    };
    const std::array<Impulse, 2> impulses{{{1, 3, 1}, {height - 2, width - 7, 2}}};

    [[nodiscard]] std::complex<double> spectrum_at(Index y, Index x) const {
        std::complex<double> total;
        for (const Impulse& each : impulses)
            total += double{each.value} * turn(each.y * y, height) * turn(each.x * x, width);
        return total;
    }
};

TEST_F(HugePlane, RealFft) {
    const Index padded = width + 2;
    auto data = fleet().array<float>({height, padded});
    for (const Impulse& each : impulses)
        data.write_elements(each.y * padded + each.x, 1, &each.value);
    const FftPlan plan(data);
    plan.forward();
    sample(data, [&](Index i, float value) {
        const std::complex<double> expected = spectrum_at(i / padded, i % padded / 2);
        EXPECT_NEAR(value, i % 2 == 0 ? expected.real() : expected.imag(), 1e-4) << i;
    });
    plan.inverse();
    EXPECT_NEAR(data.at(height - 2, width - 7), 2, 1e-4);
    EXPECT_NEAR(data.at(height - 2, width - 8), 0, 1e-4);
}

TEST_F(HugePlane, ComplexFft) {
    auto data = fleet().array<Complex>({height, width});
    for (const Impulse& each : impulses) {
        const Complex value(each.value);
        data.write_elements(each.y * width + each.x, 1, &value);
    }
    FftPlan(data).forward();
    sample(data, [&](Index i, Complex value) {
        EXPECT_LT(std::abs(std::complex<double>(value) - spectrum_at(i / width, i % width)), 1e-4) << i;
    });
}

} // namespace
} // namespace clfleet::test
