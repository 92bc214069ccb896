#include "harness.hpp"

#include "runtime/fleet_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>

namespace clfleet::bench {
namespace {

struct Entry {
    std::string_view summary;
    void (*body)(const Run&);
};

std::map<std::string_view, Entry>& benchmarks() {
    static std::map<std::string_view, Entry> all;
    return all;
}

std::map<std::string_view, void (*)()>& children() {
    static std::map<std::string_view, void (*)()> all;
    return all;
}

int usage() {
    fmt::print(stderr, "usage: [mpirun -n RANKS] clfleet-bench BENCHMARK... [NAME=VALUE]...\n");
    for (const auto& [name, entry] : benchmarks())
        fmt::print(stderr, "  {:<14} {}\n", name, entry.summary);
    return 2;
}

} // namespace

Benchmark::Benchmark(std::string_view name, std::string_view summary, void (*body)(const Run&)) noexcept {
    benchmarks()[name] = {summary, body};
}

Child::Child(std::string_view name, void (*body)()) noexcept {
    children()[name] = body;
}

std::string Run::text_parameter(std::string_view name, std::string_view otherwise) const {
    for (const std::string& word : parameters)
        if (word.starts_with(name) && word[name.size()] == '=')
            return word.substr(name.size() + 1);
    return std::string(otherwise);
}

Index Run::parameter(std::string_view name, Index otherwise) const {
    return std::stoll(text_parameter(name, std::to_string(otherwise)));
}

bool Run::on_gpu() const {
    return fleet.state()->members().front().kind == DeviceKind::gpu;
}

double Run::seconds(const std::function<void()>& work, int repeats) const {
    transport::Channel& channel = fleet.state()->channel();
    work();
    std::vector<double> times;
    for (int i = 0; i < repeats; ++i) {
        channel.barrier();
        const auto start = std::chrono::steady_clock::now();
        work();
        channel.barrier();
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

void Run::report(std::string_view work, double ours, std::string_view baseline_name, double baseline,
                 std::string_view unit) const {
    const double ratio = unit.ends_with("/s") ? ours / baseline : baseline / ours;
    fleet.print(
        fmt::format("{:<44} {:>9.4g} {:<8} {:>7.3f}x  {}: {:.4g}", work, ours, unit, ratio, baseline_name, baseline));
}

} // namespace clfleet::bench

int main(int argc, char** argv) try {
    using namespace clfleet::bench;
    std::vector<std::string> names;
    std::vector<std::string> parameters;
    for (const std::string word : std::span(argv + 1, argc - 1))
        (word.find('=') == std::string::npos ? names : parameters).push_back(word);
    if (names.size() == 2 && names[0] == "--child") {
        children().at(names[1])();
        return 0;
    }
    if (names.empty() || !std::ranges::all_of(names, [](const auto& name) { return benchmarks().contains(name); }))
        return usage();

    const Run run{clfleet::Fleet(), parameters};
    run.fleet.print("# ", run.fleet.description());
    for (const std::string& name : names)
        benchmarks().at(name).body(run);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "clfleet-bench: {}\n", error.what());
    return 1;
}
