// The arguments that the heat commands share.
#pragma once

#include "options.hpp"
#include "world/world.hpp"

namespace clfleet::cli {

struct WorldInput {
    void declare(Options& options);
    /// Refuses to wait for a world to be typed.
    void check() const;

    std::string path = "-";
};

struct WorldOutput {
    /// Call after declaring the other positional arguments.
    void declare(Options& options);
    [[nodiscard]] world::Format format() const;

    std::string path = "-";
    bool binary = false;
    int binary_number = 0;
};

} // namespace clfleet::cli
