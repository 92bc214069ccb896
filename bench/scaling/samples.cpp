#include "samples.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace clfleet::bench::scaling {
namespace {

std::string line(std::string_view head, const Samples& samples) {
    std::string text(head);
    for (const auto [size, seconds] : samples)
        text += fmt::format("  {} {:.4g}", size, seconds);
    return text + '\n';
}

/// None unless the rest of the line is pairs of positive numbers.
Samples read_samples(std::istream& words) {
    Samples samples;
    while (!(words >> std::ws).eof()) {
        Sample& sample = samples.emplace_back();
        if (!(words >> sample.size >> sample.seconds) || sample.size <= 0 || sample.seconds <= 0)
            return {};
    }
    return samples;
}

bool can_fit(const Samples& samples) {
    return samples.size() > 1 && samples.front().size < samples.back().size;
}

bool is_sound(const JobSamples& each) {
    return can_fit(each.steps) && each.pass > 0 && each.job.side > 0 && (each.job.axes == 2 || each.job.axes == 3);
}

} // namespace

std::string Job::title() const {
    return fmt::format("{}, {}{}", code == Code::kernel ? "halo(1) kernel" : "stencil engine", side,
                       axes == 2 ? "²" : "³");
}

std::string Measurements::text() const {
    std::string text =
        "# Written by clfleet-bench scaling. A line ends in pairs: bytes, ranks or rows, then seconds.\n"
        "# Before them, a kernel's or the engine's line has the grid's axes and side, and the steps in a pass.\n";
    text += fmt::format("machine {}\n", machine) + line("copy", copies) + line("plan", plans);
    for (const auto& [job, pass, steps] : jobs)
        text += line(
            fmt::format("{} {} {} {}", job.code == Job::Code::kernel ? "kernel" : "engine", job.axes, job.side, pass),
            steps);
    return text;
}

Measurements Measurements::load(const std::filesystem::path& file) {
    Measurements loaded;
    std::ifstream lines(file);
    for (std::string text; std::getline(lines, text);) {
        std::istringstream words(text);
        std::string kind;
        words >> kind;
        if (kind == "machine")
            std::getline(words >> std::ws, loaded.machine, '\r');
        else if (kind == "copy" || kind == "plan")
            (kind == "copy" ? loaded.copies : loaded.plans) = read_samples(words);
        else if (kind == "kernel" || kind == "engine") {
            JobSamples& each = loaded.jobs.emplace_back();
            each.job.code = kind == "kernel" ? Job::Code::kernel : Job::Code::engine;
            words >> each.job.axes >> each.job.side >> each.pass;
            each.steps = read_samples(words);
        }
    }
    if (!can_fit(loaded.copies) || !can_fit(loaded.plans) || loaded.jobs.empty() ||
        !std::ranges::all_of(loaded.jobs, is_sound))
        throw Error(fmt::format("cannot read measurements from '{}': make it with save=FILE.", file.string()));
    return loaded;
}

} // namespace clfleet::bench::scaling
