#pragma once

#include <clfleet/fleet.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::bench {

/// One run of one benchmark, on all ranks.
struct Run {
    Fleet fleet;
    /// The NAME=VALUE words of the command line.
    std::vector<std::string> parameters;

    /// The whole number given as `name=...`.
    [[nodiscard]] Index parameter(std::string_view name, Index otherwise) const;
    [[nodiscard]] std::string text_parameter(std::string_view name, std::string_view otherwise) const;
    [[nodiscard]] bool on_gpu() const;

    /// The median seconds of `work`, after one unmeasured call, from a barrier to a barrier. `work` waits for its
    /// device.
    [[nodiscard]] double seconds(const std::function<void()>& work, int repeats = 5) const;
    /// Prints one row, with a ratio that is above 1 where ours is better. `unit` is per second ("GB/s") or a time
    /// ("µs").
    void report(std::string_view work, double ours, std::string_view baseline_name, double baseline,
                std::string_view unit) const;
};

/// Defining one of these adds a benchmark.
struct Benchmark {
    Benchmark(std::string_view name, std::string_view summary, void (*body)(const Run&)) noexcept;
};

/// Defining one of these lets a benchmark time a whole process, `clfleet-bench --child NAME`, that runs only `body`.
struct Child {
    Child(std::string_view name, void (*body)()) noexcept;
};

} // namespace clfleet::bench
