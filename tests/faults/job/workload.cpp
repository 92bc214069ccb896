#include "workload.hpp"

#include <clfleet/checkpoint.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

using namespace clfleet;

namespace {

constexpr int height = 131;
constexpr int width = 701;

/// in.npy holds each element's row number. The kernel takes that of a row further on.
void require_rows(std::span<const int> values, int further) {
    require(values.size() == height * width);
    for (int y = 0; y < height; ++y)
        require(std::ranges::count(values.subspan(y * width, width), std::min(y + further, height - 1)) == width);
}

Launch take_next_row(const Program& program) {
    return program.kernel("take_next_row").over({width, height});
}

void run_kernels(const Fleet& fleet, const Midway& midway) {
    const auto a = fleet.load<int>("in.npy");
    const auto b = fleet.array<int>(a.shape());
    const Program program = fleet.compile(kernels);
    take_next_row(program)(in(a, halo(1)), out(b, own));
    midway();
    take_next_row(program)(in(b, halo(1)), out(a, own));

    const auto total = fleet.array<int>(1);
    program.kernel("add_up").over(a.size())(in(a.reshape(a.size()), own), reduce(total, sum));
    require(total.at(0) == (height * (height - 1) / 2 - 1 + 2 * (height - 1)) * width);
    require_rows(a.gather(), 2);
    a.save("out.npy");
}

/// Each step moves the rows round by one, and adds 1.
void step(const Fleet& fleet, int steps, const Checkpointing& saving, const Midway& midway) {
    const auto u = fleet.load<int>("in.npy");
    Stencil stencil(fleet, "u(1,0) + 1");
    stencil.field("u", u).boundary(Boundary::periodic);
    midway();
    run_with_checkpoints(stencil, steps, saving);
    const std::vector<int> result = u.gather();
    for (int y = 0; y < height; ++y)
        require(std::ranges::count(std::span(result).subspan(y * width, width), (y + steps) % height + steps) == width);
}

void run_stencils(const Fleet& fleet, const Midway& midway) {
    step(fleet, 31, {}, midway);
}

void run_checkpoints(const Fleet& fleet, const Midway& midway) {
    step(fleet, 2, {"saved", 2}, [] {});
    step(fleet, 4, {"saved", 2}, midway);
}

void run_streams(const Fleet& fleet, const Midway& midway) {
    const Stream stream = Stream(take_next_row(fleet.compile(kernels))).chunk(20);
    std::vector<int> values(height * width);
    const HostArray between(values, {height, width});
    stream(in(HostArray::open(fleet, "in.npy"), halo(1)), out(between, own));
    require_rows(values, 1);
    midway();
    stream(in(between, halo(1)), out(HostArray::create("out.npy", between.type(), between.shape()), own));
}

void run_ffts(const Fleet& fleet, const Midway& midway) {
    constexpr int side = 64;
    auto grid = fleet.array<std::complex<float>>({side, side});
    grid.generate([](Index y, Index x) { return y == side / 2 && x == side / 2 ? 1.0F : 0.0F; });
    const FftPlan plan(grid);
    midway();
    plan.forward();
    for (int i = 0; const std::complex<float> bin : grid.gather()) {
        require(std::abs(bin - ((i / side + i) % 2 == 0 ? 1.0F : -1.0F)) < 1e-5);
        ++i;
    }
}

} // namespace

void require(bool right) {
    if (!right) {
        std::puts("silently wrong");
        std::fflush(stdout);
        std::abort();
    }
}

std::span<const Part> all_parts() {
    static constexpr std::array<Part, 6> parts{{{"kernels", run_kernels},
                                                {"stencils", run_stencils},
                                                {"checkpoints", run_checkpoints},
                                                {"streams", run_streams},
                                                {"ffts", run_ffts},
                                                {"distributedcl", run_distributedcl}}};
    return parts;
}

void write_input(const Fleet& fleet) {
    auto rows = fleet.array<int>({height, width});
    rows.generate([](Index y, Index) { return y; });
    rows.save("in.npy");
}

void check_leftovers(const Fleet& fleet) {
    const auto exists = [&](const char* name) {
        return !fleet.broadcast(std::filesystem::exists(name) ? "y" : "").empty();
    };
    if (exists("out.npy"))
        require_rows(fleet.load<int>("out.npy").gather(), 2);
    if (exists("saved"))
        step(fleet, 4, {"saved", 2}, [] {});
    fleet.together([&] {
        if (fleet.rank() == 0) {
            std::filesystem::remove("out.npy");
            std::filesystem::remove_all("saved");
        }
    });
}
