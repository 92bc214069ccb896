// Every feature at three sizes, beside the time that the hardware needs for the same bytes.
#pragma once

#include "workshop.hpp"

#include <clfleet/clfleet.hpp>

#include <optional>

namespace clfleet::bench::survey {

/// Measured seconds for one array of a scene, through plain calls. Each includes the wait for its end.
struct Limits {
    /// One of many empty launches in a row.
    double launch = 0;
    /// A copy within the device.
    double copy = 0;
    /// Between the device and pinned memory.
    double up = 0;
    double down = 0;
    /// A copy in host memory by all cores, which is also the best that a file in the page cache can give.
    double host = 0;
    /// One write to a new file.
    double write = 0;

    /// From and to ordinary memory or a cached file, with the stages overlapping.
    [[nodiscard]] double load() const { return std::max(up, host); }
    [[nodiscard]] double fetch() const { return std::max(down, host); }
    [[nodiscard]] double save() const { return std::max(down, write); }
};

/// What the features share at one size.
class Scene {
public:
    Scene(const Run& run, const Shape& shape, Index count);

    const Run& run;
    const Fleet& fleet;
    /// Of floats, with extents that have no small factors.
    Shape shape;
    /// For features whose size is a number of launches, events or kernels.
    Index count;
    Limits limit;

    /// Distinct values in `shape`.
    [[nodiscard]] Array<float> array() const { return array(fleet, shape); }
    [[nodiscard]] static Array<float> array(const Fleet& fleet, const Shape& shape);
    /// The fleet's first device twice, so that launches are divided and checked.
    [[nodiscard]] const Fleet& pair() const;
    /// About `shape`, with odd extents whose factors suit FFTs.
    [[nodiscard]] Shape smooth_shape() const;
    /// A square of about a quarter of `shape`, since a cell of a text world takes 13 bytes.
    [[nodiscard]] Index world_side() const { return shape[0] / 2 | 1; }
    /// What part of `shape` so many floats are.
    [[nodiscard]] double part(double floats) const { return floats / static_cast<double>(shape.size()); }
    /// Its folder "new" is empty whenever a timing starts.
    [[nodiscard]] const Workshop& files() const;
    void clear_new_files() const;
    /// The seconds of a whole process that only opens the device.
    [[nodiscard]] double start_up() const;
    /// The same for one that does nothing.
    [[nodiscard]] double bare_process() const;

private:
    mutable std::optional<Workshop> files_;
    mutable std::optional<Fleet> pair_;
};

struct Trial {
    double limit;
    /// The fleet's devices are waited for after it.
    std::function<void()> work;
    /// A whole process, too slow to repeat at every size.
    bool is_process = false;
};

struct Feature {
    std::string name;
    std::function<Trial(const Scene&)> prepare;
};

/// The text of survey.cl.
extern const std::string_view kernels;
constexpr std::string_view five_point = "0.25f*(u(-1,0)+u(1,0)+u(0,-1)+u(0,1))";
constexpr Index stencil_steps = 100;

std::vector<Feature> array_features();
std::vector<Feature> launch_features();
std::vector<Feature> engine_features();
std::vector<Feature> distributed_features();
std::vector<Feature> command_features();

} // namespace clfleet::bench::survey
