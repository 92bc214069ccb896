// A model of a grid that is cut into slabs, one for each device, with a network adapter each.
#pragma once

#include "samples.hpp"

namespace clfleet::bench::scaling {

inline constexpr int most_devices = 4096;

/// Seconds as a straight line in some size.
struct Line {
    double fixed = 0;
    double each = 0;

    /// With the least sum of squared relative errors, and neither term negative.
    static Line fit(const Samples& samples);

    [[nodiscard]] double operator()(double size) const { return fixed + each * size; }
    [[nodiscard]] double worst_error(const Samples& samples) const;
};

struct Network {
    /// Seconds.
    double latency;
    /// The bytes a second that a device can send, while it receives as many.
    double bandwidth;
};

class Model {
public:
    Model(const Measurements& measured, const JobSamples& samples, Network network);

    [[nodiscard]] const Job& job() const { return job_; }
    /// A step of the busiest of `devices` devices that have `rows` rows each.
    [[nodiscard]] double step_seconds(double rows, int devices) const;
    /// The share of that time which the same rows would take as part of a large slab on one device.
    [[nodiscard]] double efficiency(double rows, int devices) const;
    /// The fewest rows for each of many devices that reach this efficiency.
    [[nodiscard]] Index rows_for(double wanted) const;
    /// Cells a second, with the job's whole grid shared among the devices.
    [[nodiscard]] double rate(int devices) const;

private:
    [[nodiscard]] double round_seconds(double rows, double neighbours, double steps) const;

    Job job_;
    double pass_;
    Line step_;
    Line copy_;
    Line plan_;
    Network network_;
};

/// The models' rates against devices, as SVG.
std::string chart(const std::vector<Model>& models, const std::string& caption);

} // namespace clfleet::bench::scaling
