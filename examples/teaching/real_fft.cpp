// Filters a real signal through its spectrum, in place and then out of place, and compares both with FFTW.
// Usage: example-real_fft [RESULT.npy], to compare with NumPy as well.
#include <clfleet/clfleet.hpp>

#include <fftw3.h>

#include <algorithm>
#include <numeric>

using namespace clfleet;

constexpr int size = 4096;
constexpr int bins = size / 2 + 1;

std::vector<double> filtered_by_fftw() {
    std::vector<double> signal(size);
    std::vector<std::complex<double>> spectrum(bins);
    auto* raw = reinterpret_cast<fftw_complex*>(spectrum.data());
    fftw_plan forward = fftw_plan_dft_r2c_1d(size, signal.data(), raw, FFTW_ESTIMATE);
    fftw_plan inverse = fftw_plan_dft_c2r_1d(size, raw, signal.data(), FFTW_ESTIMATE);
    std::iota(signal.begin(), signal.end(), 0);
    fftw_execute(forward);
    for (std::complex<double>& bin : spectrum)
        bin = {2 * bin.real() / size, 4 * bin.imag() / size};
    fftw_execute(inverse);
    fftw_destroy_plan(forward);
    fftw_destroy_plan(inverse);
    return signal;
}

int main(int argc, char** argv) {
    Fleet fleet;
    const std::vector<double> expected = filtered_by_fftw();
    const auto check = [&](const Array<double>& result) {
        const bool right = std::equal(expected.begin(), expected.end(), result.gather().begin(),
                                      [](double a, double b) { return std::abs(a - b) < 1e-9; });
        fleet.print(right ? "Arrays are equal!" : "Arrays DIFFER.");
        return right;
    };
    const Program program = fleet.compile(R"(
        kernel void weigh_parts(global double* part) { part[get_global_id(0)] *= get_global_id(0) % 2 ? 4 : 2; }
        kernel void weigh_bins(global double2* bin) { bin[get_global_id(0)] *= (double2)(2, 4); })");

    // In place, the array has room for the bins' real and imaginary parts: two elements more than the signal.
    auto padded = fleet.array<double>(2 * bins);
    padded.generate([](Index i) { return i; });
    const FftPlan plan(padded, {.length = size});
    plan.forward();
    program.kernel("weigh_parts").over(padded)(inout(padded, own));
    plan.inverse();
    const bool right_in_place = check(padded);

    auto signal = fleet.array<double>(size);
    signal.generate([](Index i) { return i; });
    const auto spectrum = rfft(signal);
    program.kernel("weigh_bins").over(spectrum)(inout(spectrum, own));
    const auto result = irfft(spectrum);
    if (argc > 1)
        result.save(argv[1]);
    return check(result) && right_in_place ? 0 : 1;
}
