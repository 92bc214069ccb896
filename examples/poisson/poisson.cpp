// Solves -laplacian(u) = f on a periodic cube with FFTs, on any number of ranks, and compares with the exact solution.
// Usage: [mpirun -n RANKS] example-poisson [POINTS_ON_A_SIDE]
#include <clfleet/clfleet.hpp>

#include <numbers>

using namespace clfleet;

constexpr std::string_view source =
#include "poisson.cl.inc"
    ;

int main(int argc, char** argv) {
    const int n = argc > 1 ? std::stoi(argv[1]) : 128;
    const auto at = [n](Index i) { return 2 * std::numbers::pi * static_cast<double>(i) / n; };
    const auto exact = [&](Index i, Index j, Index k) {
        return std::sin(at(i)) * std::cos(2 * at(j)) * std::exp(std::cos(at(k)));
    };

    Fleet fleet;
    auto f = fleet.array<float>({n, n, n});
    f.generate([&](Index i, Index j, Index k) {
        return exact(i, j, k) * (5 + std::cos(at(k)) - std::pow(std::sin(at(k)), 2));
    });

    // A spectrum that stays transposed crosses the network once in each direction, not twice.
    const auto spectrum = rfft(f, {.transposed = true});
    fleet.compile(source).kernel("invert_laplacian").over(spectrum)(inout(spectrum, own), n);
    const auto u = irfft(spectrum, {.length = n, .transposed = true});

    Index wrong = 0;
    for (Index flat = u.local_rows().first * n * n; const float value : u.local()) {
        wrong += std::abs(value - exact(flat / n / n, flat / n % n, flat % n)) < 1e-5 ? 0 : 1;
        ++flat;
    }
    fleet.together([&] {
        if (wrong != 0)
            throw Error(std::to_string(wrong) + " points are off by 1e-5 or more");
    });
    fleet.print("Solved on ", n, "^3 points to within 1e-5, on ", fleet.description());
}
