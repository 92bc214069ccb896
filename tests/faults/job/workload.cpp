#include "workload.hpp"

#include <clfleet/stencil.hpp>

#include <cstdio>
#include <cstdlib>

using namespace clfleet;

namespace {

constexpr int height = 31;
constexpr int width = 3001;

void require(bool right) {
    if (!right) {
        std::puts("silently wrong");
        std::abort();
    }
}

} // namespace

void write_input(const Fleet& fleet) {
    auto rows = fleet.array<int>({height, width});
    rows.generate([](Index y, Index) { return y; });
    rows.save("in.npy");
}

void run_workload(const Fleet& fleet, const std::function<void()>& midway) {
    auto a = fleet.load<int>("in.npy");
    auto b = fleet.array<int>(a.shape());
    const Program program = fleet.compile(kernels);
    const Launch take_next_row = program.kernel("take_next_row").over(a);
    take_next_row(in(a, halo(1)), out(b, own));
    midway();
    take_next_row(in(b, halo(1)), out(a, own));

    const auto total = fleet.array<int>(1);
    program.kernel("add_up").over(a.size())(in(a.reshape(a.size()), own), reduce(total, sum));
    require(total.at(0) == (height * (height - 1) / 2 - 1 + 2 * (height - 1)) * width);

    Stencil(fleet, "u(1,0) + 1").field("u", a).boundary(Boundary::periodic).run(height);
    const std::vector<int> result = a.gather();
    for (int i = 0; i < height * width; ++i)
        require(result[i] == std::min(i / width + 2, height - 1) + height);
    a.save("out.npy");
}
