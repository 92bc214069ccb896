// A complex FFT in place on separate real and imaginary arrays, with a kernel at work on the spectrum.
#include <clfleet/clfleet.hpp>
using namespace clfleet;

int main() {
    constexpr int size = 128;
    Fleet fleet;
    auto re = fleet.array<double>(size);
    auto im = fleet.array<double>(size);
    re.generate([](Index i) { return i; });
    im.generate([](Index i) { return 2 * i; });

    const FftPlan plan(planar(re, im));
    plan.forward();
    const Program program = fleet.compile(R"(kernel void twice(global double* re, global double* im) {
        re[get_global_id(0)] *= 2;
        im[get_global_id(0)] *= 2;
    })");
    program.kernel("twice").over(re)(inout(re, own), inout(im, own));
    plan.inverse();

    const std::vector<double> x = re.gather();
    const std::vector<double> y = im.gather();
    std::string pairs;
    bool right = true;
    for (int i = 0; i < size; ++i) {
        pairs += (i == 0 ? "(" : ", (") + std::to_string(x[i]) + ", " + std::to_string(y[i]) + ")";
        right = std::hypot(x[i] - 2 * i, y[i] - 4 * i) < 1e-10 && right;
    }
    fleet.print("[", pairs, "]\n", right ? "Array is correct!" : "Array is WRONG.");
    return right ? 0 : 1;
}
