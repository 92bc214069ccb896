// What the scaling model is fitted to.
#pragma once

#include <clfleet/shape.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace clfleet::bench::scaling {

/// A square or a cube of floats, and what steps it.
struct Job {
    enum class Code : std::uint8_t { kernel, engine };

    Code code = Code::kernel;
    int axes = 2;
    Index side = 0;

    [[nodiscard]] Shape slab(Index rows) const { return axes == 2 ? Shape{rows, side} : Shape{rows, side, side}; }
    [[nodiscard]] double row_bytes() const { return static_cast<double>(slab(1).size() * sizeof(float)); }
    /// Such as "stencil engine, 2048³".
    [[nodiscard]] std::string title() const;
};

struct Sample {
    double size;
    double seconds;
};
using Samples = std::vector<Sample>;

struct JobSamples {
    Job job;
    /// The steps in a pass over memory, which is the least depth of a halo.
    int pass = 1;
    /// A step on one device, against its rows.
    Samples steps = {};
};

struct Measurements {
    std::string machine;
    /// From a device to pinned memory and back, against bytes.
    Samples copies = {};
    /// A launch's first plan, against ranks.
    Samples plans = {};
    std::vector<JobSamples> jobs = {};

    /// The file lets the model be run again, for another network, without the machine.
    [[nodiscard]] std::string text() const;
    /// Throws Error for a file that `text` did not write.
    static Measurements load(const std::filesystem::path& file);
};

} // namespace clfleet::bench::scaling
