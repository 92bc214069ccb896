// Gray-Scott reaction and diffusion: two fields that evolve together on a torus.
// Usage: example-gray_scott [PICTURE.png] [SIDE] [STEPS]
#include "picture.hpp"

#include <clfleet/stencil.hpp>

#include <iostream>

using namespace clfleet;

namespace {

constexpr const char* rule =
#include "gray_scott.cl.inc"
    ;
constexpr float feed = 0.055F;
constexpr float kill = 0.062F;

void step_on_host(std::vector<float>& u, std::vector<float>& v, int n) {
    const std::vector<float> old_u = u;
    const std::vector<float> old_v = v;
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) {
            const int i = y * n + x;
            const auto laplacian = [&](const std::vector<float>& f) {
                return f[(y + n - 1) % n * n + x] + f[(y + 1) % n * n + x] + f[y * n + (x + n - 1) % n] +
                       f[y * n + (x + 1) % n] - 4 * f[i];
            };
            const float reaction = old_u[i] * old_v[i] * old_v[i];
            u[i] = old_u[i] + 0.16F * laplacian(old_u) - reaction + feed * (1 - old_u[i]);
            v[i] = old_v[i] + 0.08F * laplacian(old_v) + reaction - (feed + kill) * old_v[i];
        }
    }
}

/// Takes the first steps both on the devices and in a plain loop.
bool agrees_with_host(Stencil& stencil, const Array<float>& u, const Array<float>& v, int steps) {
    std::vector<float> host_u = u.gather();
    std::vector<float> host_v = v.gather();
    for (int step = 0; step < steps; ++step)
        step_on_host(host_u, host_v, static_cast<int>(u.shape()[0]));
    stencil.run(steps);
    const auto close = [](float a, float b) { return std::abs(a - b) < 1e-5F; };
    return std::ranges::equal(u.gather(), host_u, close) && std::ranges::equal(v.gather(), host_v, close);
}

} // namespace

int main(int argc, char** argv) try {
    const int n = argc > 2 ? std::stoi(argv[2]) : 320;
    const int steps = argc > 3 ? std::stoi(argv[3]) : 9000;
    constexpr int checked_steps = 30;

    const Fleet fleet;
    auto u = fleet.array<float>({n, n});
    auto v = fleet.array<float>({n, n});
    const auto seeded = [](Index y, Index x) {
        return ((y / 8 + 3) * (y / 8 + 5) * 7 + (x / 8 + 2) * (x / 8 + y / 8)) % 47 == 0;
    };
    u.generate([&](Index y, Index x) { return seeded(y, x) ? 0.5 : 1.0; });
    v.generate([&](Index y, Index x) { return seeded(y, x) ? 0.25 : 0.0; });

    Stencil stencil(fleet, rule, "gray_scott.cl");
    stencil.field("u", u).field("v", v).set("feed", feed).set("kill", kill).boundary(Boundary::periodic);
    if (!agrees_with_host(stencil, u, v, checked_steps))
        throw Error("the devices and the host disagree");
    stencil.run(std::max(steps - checked_steps, 0));

    const std::vector<float> pattern = v.gather(0);
    draw(fleet, argc > 1 ? argv[1] : "gray_scott.png", n, n, [&](int y, int x) { return -2.5 * pattern[y * n + x]; });
    fleet.print("The first ", checked_steps, " steps agree with a plain loop, on ", fleet.description());
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
