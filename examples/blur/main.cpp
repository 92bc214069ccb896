// A first program: blurs a point of light on every device of every rank, with or without mpirun.
#include <clfleet/clfleet.hpp>

#include <cmath>
#include <numbers>

using namespace clfleet;

int main() {
    const Fleet fleet;
    auto a = fleet.array<float>({301, 401});
    auto b = fleet.array<float>(a.shape());
    a.generate([](Index y, Index x) { return y == 150 && x == 200; });

    const Kernel blur = fleet.compile_file(EXAMPLE_FOLDER "/blur.cl").kernel("blur");
    for (int step = 0; step < 100; ++step) {
        blur.over(b)(in(a, halo(1)), out(b, own), 0.5F);
        swap(a, b);
    }

    // No light is lost, and the point has become a Gaussian of variance 25.
    const float light = a.sum();
    const float peak = a.at(150, 200);
    fleet.print("light ", light, ", peak ", peak, " on ", fleet.description());
    return std::abs(light - 1) < 1e-4 && std::abs(peak * 50 * std::numbers::pi - 1) < 0.01 ? 0 : 1;
}
