// A 3-D acoustic pulse that meets a faster layer. Until it does, it must follow the exact spherical wave.
// Usage: example-wave [PICTURE.png] [SIDE, 64 or more]
#include "picture.hpp"

#include <clfleet/stencil.hpp>

#include <iostream>

using namespace clfleet;

namespace {

constexpr const char* rule =
#include "wave.cl.inc"
    ;

/// Cells travelled in a step, above and below the interface.
constexpr double slow = 0.2;
constexpr double fast = 0.4;
constexpr double pulse_width = 2.5;

/// A Gaussian released from rest, at distance `r` from its centre.
double spherical_wave(double r, double steps) {
    const auto shell = [](double s) { return s * std::exp(-s * s / (2 * pulse_width * pulse_width)); };
    return (shell(r - slow * steps) + shell(r + slow * steps)) / (2 * r);
}

} // namespace

int main(int argc, char** argv) try {
    const int n = argc > 2 ? std::stoi(argv[2]) : 128;
    if (n < 64)
        throw Error("the side must be at least 64");
    const int source_depth = n * 2 / 5;
    const int interface_depth = source_depth + std::max(n / 6, 20);
    const auto exact_after = [&](int steps) {
        return [=](Index z, Index y, Index x) { // the centre lies between cells, so r is never 0
            return spherical_wave(std::hypot(z - source_depth + 0.5, y - n / 2.0 + 0.25, x - n / 2.0 + 0.25), steps);
        };
    };

    const Fleet fleet;
    auto u = fleet.array<float>({n, n, n});
    auto before = fleet.array<float>(u.shape());
    auto courant2 = fleet.array<float>(u.shape());
    u.generate(exact_after(0));
    before.generate(exact_after(-1));
    courant2.generate([&](Index z, Index, Index) { return z < interface_depth ? slow * slow : fast * fast; });
    Stencil wave(fleet, rule, "wave.cl");
    wave.field("u", u).previous("before", before, "u").side_field("courant2", courant2);

    const auto middle_plane = [&] {
        std::vector<float> plane(n * n);
        for (Index z = 0; z < n; ++z)
            u.read_elements((z * n + n / 2) * n, n, &plane[z * n]);
        return plane;
    };

    const int steps_in_open = static_cast<int>((interface_depth - source_depth - 4 * pulse_width) / slow);
    wave.run(steps_in_open);
    double error = 0;
    double norm = 0;
    for (int i = 0; const float value : middle_plane()) {
        const auto [z, x] = std::div(i++, n);
        const double exact = exact_after(steps_in_open)(z, n >> 1, x);
        error += (value - exact) * (value - exact);
        norm += exact * exact;
    }
    error = std::sqrt(error / norm);
    fleet.print("Relative error after ", steps_in_open, " steps: ", error, ", on ", fleet.description());

    wave.run(static_cast<int>(0.33 * n / slow) - steps_in_open);
    const std::vector<float> plane = middle_plane();
    draw(fleet, argc > 1 ? argv[1] : "wave.png", n, n,
         [&](int z, int x) { return z == interface_depth ? -0.3 : plane[z * n + x] * n / 2.0; });
    return error < 0.02 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
