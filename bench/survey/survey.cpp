#include "survey.hpp"

#include "runtime/fleet_state.hpp"

#include <sstream>

namespace clfleet::bench::survey {
namespace {

struct Timing {
    double first = NAN;
    double again = NAN;
    double limit = NAN;

    [[nodiscard]] double gap() const { return again / limit; }
};

struct Row {
    Feature feature;
    /// Tiny, usual, and ten times that.
    std::array<Timing, 3> sizes{};

    [[nodiscard]] double worst_gap() const { return std::fmax(std::fmax(sizes[1].gap(), sizes[2].gap()), 0); }
};

Timing time_trial(const Scene& scene, const Trial& trial, bool repeat_processes) {
    const auto once = [&] {
        scene.clear_new_files();
        scene.fleet.finish();
        const auto start = std::chrono::steady_clock::now();
        trial.work();
        scene.fleet.finish();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const double first = once();
    if (trial.is_process && !repeat_processes)
        return {first, first, trial.limit};
    // Windows are checked in launches 1, 2, 4 and 8, so the median of many is of a launch without a check.
    std::vector<double> times{once()};
    const auto goes_on = [&] {
        const bool quick = std::ranges::min(times) * static_cast<double>(times.size()) < 0.05;
        return scene.fleet.state()->allgather<char>(times.size() < 2 || (quick && times.size() < 13)).front() != 0;
    };
    while (!trial.is_process && goes_on())
        times.push_back(once());
    std::ranges::sort(times);
    return {first, times[(times.size() - 1) / 2], trial.limit};
}

std::string time_text(double seconds) {
    if (std::isnan(seconds))
        return "-";
    const auto [scale, unit] = seconds < 0.9995e-6   ? std::pair(1e9, "ns")
                               : seconds < 0.9995e-3 ? std::pair(1e6, "us")
                               : seconds < 0.9995    ? std::pair(1e3, "ms")
                                                     : std::pair(1.0, "s");
    return fmt::format("{:.3g}{}", seconds * scale, unit);
}

void print(const Run& run, std::vector<Row>& rows) {
    std::ranges::stable_sort(rows, std::greater(), &Row::worst_gap);
    run.fleet.print(fmt::format("{:<34}|{:^22}|{:^29}|{:^29}|", "", "tiny", "usual", "ten times"));
    run.fleet.print(fmt::format("{:<34}|{:>7}{:>7}{:>7} |{:>7}{:>7}{:>7}{:>7} |{:>7}{:>7}{:>7}{:>7} | growth",
                                "feature", "first", "again", "limit", "first", "again", "limit", "gap", "first",
                                "again", "limit", "gap"));
    for (const auto& [feature, sizes] : rows) {
        std::string line = fmt::format("{:<34}|", feature.name);
        for (const Timing& size : sizes) {
            line += fmt::format("{:>7}{:>7}{:>7}", time_text(size.first), time_text(size.again), time_text(size.limit));
            line += &size == sizes.data() ? " |" : fmt::format("{:>7.1f} |", size.gap());
        }
        run.fleet.print(line, fmt::format("{:>7.1f}", sizes[2].again / sizes[1].again));
    }
}

std::vector<Row> chosen_rows(const Run& run) {
    // Files and child processes are timed on one rank alone.
    std::istringstream list(run.text_parameter("only", run.fleet.ranks() > 1 ? "distributedCL" : "") + ',');
    std::vector<std::string> wanted;
    for (std::string part; std::getline(list, part, ',');)
        wanted.push_back(part);
    std::vector<Row> rows;
    for (const auto features :
         {array_features, launch_features, engine_features, distributed_features, command_features})
        for (Feature& feature : features())
            if (std::ranges::any_of(wanted, [&](const auto& part) { return feature.name.find(part) != part.npos; }))
                rows.push_back({std::move(feature)});
    return rows;
}

void survey(const Run& run) {
    const Index shrink = run.parameter("shrink", 1);
    const auto shape = [&](Index rows, Index columns) { return Shape{rows / shrink | 1, columns / shrink | 1}; };
    const std::array shapes{Shape{31, 37}, shape(2503, 2699), shape(7919, 8531)};
    const std::array<Index, 3> counts{3, 3001 / shrink, 30'011 / shrink};
    std::vector<Row> rows = chosen_rows(run);
    for (const char digit : run.text_parameter("sizes", "012")) {
        const int size = digit - '0';
        const Scene scene(run, shapes.at(size), counts.at(size));
        for (Row& row : rows) {
            const Timing& timing = row.sizes[size] =
                time_trial(scene, row.feature.prepare(scene), size == 0 || run.parameter("again", 0) != 0);
            if (run.parameter("verbose", 0) != 0)
                run.fleet.print(fmt::format("# {}, size {}: {} {} {}", row.feature.name, size, time_text(timing.first),
                                            time_text(timing.again), time_text(timing.limit)));
        }
    }
    print(run, rows);
}

const Benchmark benchmark("survey",
                          "every feature at three sizes [only=WORD,WORD sizes=012 again=1 verbose=1 shrink=N folder=]",
                          survey);

} // namespace
} // namespace clfleet::bench::survey
