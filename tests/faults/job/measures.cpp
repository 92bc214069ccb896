#include "measures.hpp"

#include "shim.hpp"
#include "support/process.hpp"
#include "workload.hpp"

#include <algorithm>
#include <ctime>

using namespace clfleet;

namespace {

/// Each figure is the greatest of any rank.
void print_worst(const Fleet& fleet, std::string_view name, const std::vector<long>& figures) {
    std::string line(name);
    for (const long figure : figures) {
        long worst = std::numeric_limits<long>::min();
        for (const std::string& each : fleet.allgather(std::to_string(figure)))
            worst = std::max(worst, std::stol(each));
        line += ' ' + std::to_string(worst);
    }
    fleet.print(line);
}

std::vector<long> holdings(const Fleet& fleet) {
    fleet.finish();
    return {test::process_status("VmRSS:"), shim::references,
            std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}), test::process_status("Threads:")};
}

void print_growth(const Fleet& fleet, std::string_view name, long rounds, const std::function<void(long)>& round) {
    std::vector<long> before;
    for (long i = 0; i < rounds; ++i) {
        if (i == rounds / 10)
            before = holdings(fleet);
        round(i);
    }
    std::vector<long> growth = holdings(fleet);
    std::ranges::transform(growth, before, growth.begin(), std::minus());
    print_worst(fleet, name, growth);
}

} // namespace

void endure(const Fleet& fleet, std::string_view what, long rounds) {
    const auto measure = [&](std::string_view name, const std::function<void(long)>& round) {
        if (what == name)
            print_growth(fleet, name, rounds, round);
        else if (what == "everything")
            print_growth(fleet, name, name == "launches" ? 100 * rounds : rounds, round);
    };
    auto a = fleet.array<int>({4, 4});
    auto b = a.copy();
    const Launch launch = fleet.compile(kernels).kernel("take_next_row").over(a);
    measure("launches", [&](long) {
        launch(in(a, halo(1)), out(b, own));
        swap(a, b);
    });
    measure("arrays", [&](long i) {
        // Each new shape adds to the remembered plans, up to their limit of 32 MiB.
        auto fresh = fleet.array<int>(1 + i % 10 * 1000);
        fresh.generate([](Index) { return 1; });
        require(fresh.sum() == fresh.size());
    });
    measure("programs",
            [&](long) { fleet.compile(kernels).kernel("take_next_row").over(a)(in(a, halo(1)), out(b, own)); });
    measure("stencils", [&](long) { Stencil(fleet, "u(1,0) + 1").field("u", a).boundary(Boundary::periodic).run(2); });
    const auto grid = fleet.array<std::complex<float>>({64, 64});
    measure("ffts", [&](long) { FftPlan(grid).forward(); });
}

void count_costs() {
    const Fleet fleet;
    long messages = 0;
    std::clock_t time = 0;
    const auto print_since_last = [&](std::string_view name) {
        print_worst(fleet, name,
                    {shim::messages - messages, test::process_status("RssShmem:"),
                     (std::clock() - time) * 1000 / CLOCKS_PER_SEC});
        messages = shim::messages;
        time = std::clock();
    };
    print_since_last("start");
    for (const Part& part : all_parts()) {
        part.run(fleet, [] {});
        print_since_last(part.name);
    }
}
