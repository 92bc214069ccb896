#pragma once

#include "stencil/problem.hpp"

namespace clfleet::stencil {

/// What the engine needs to know about a device.
struct Target {
    bool cpu = false;
    /// Whether it takes inline PTX with warp shuffles.
    bool ptx = false;
    int compute_units = 1;
    int largest_group = 1;
    Index local_bytes = 0;
    /// Of one SIMD register of a CPU.
    int vector_bytes = 16;
};

enum class Form : std::uint8_t {
    /// One step a pass, every tap read from memory: direct.cl.
    direct,
    /// Steps fused in registers, with neighbours along X by warp shuffles: march.cl.
    shuffles,
    /// The same with all neighbours through local memory, for any GPU.
    portable,
    /// Steps fused in a CPU's cache: strips.cl.
    strips,
};

/// How a kernel covers the grid. A work-group takes a tile of X and Y, its halo included, and marches along Z.
struct Tiling {
    Form form = Form::direct;
    /// The most steps in one pass over memory.
    int steps = 1;
    /// Cells of each work-item.
    int cells_x = 1;
    int cells_y = 1;
    /// Work-items along X, and in all.
    int lanes = 1;
    int items = 1;
    /// Planes in one turn of the kernel's loop.
    int unroll = 1;
    /// The most registers that a work-item may take.
    int registers = 64;
    /// How many planes ahead memory is fetched into the cache.
    int ahead = 0;
    /// Work-groups for each compute unit, or 0 to choose them for each pass.
    int crowd = 0;
    /// Whether local memory has a page for each level, not two in all; see Pipeline.
    bool staggered = false;

    [[nodiscard]] int width() const { return cells_x * lanes; }
    [[nodiscard]] int height() const { return cells_y * (items / lanes); }
    [[nodiscard]] bool marches() const { return form == Form::shuffles || form == Form::portable; }
    /// How many work-groups a compute unit holds at once.
    [[nodiscard]] int resident_groups() const;
    /// For people.
    [[nodiscard]] std::string text() const;

    bool operator==(const Tiling&) const = default;
};

/// The cells at the ends of a marching tile whose results are thrown away.
struct Margins {
    int between_tiles = 0;
    /// At the grid's ends. Nothing beyond a fixed end is read, so there they can be smaller.
    int first = 0;
    int last = 0;
};
Margins margins(const Problem& problem, const Tiling& tiling, Axis axis);

/// Whether a marching kernel passes its results through local memory, a row of each work-item at a time.
bool stages_results(const Problem& problem, const Tiling& tiling);

/// The planes that strips.cl keeps of each layer.
int strip_planes(const Problem& problem, const Tiling& tiling);

/// How one pass is dealt out to work-groups.
struct Layout {
    /// The results of a tile, along each axis.
    std::array<Index, 3> span{1, 1, 1};
    std::array<Index, 3> tiles{1, 1, 1};
    Index groups = 0;
    /// The time that it takes, in planes of one tile on a compute unit at full speed.
    double duration = 0;
};

/// For a pass of `steps` steps over `slices` slices. There are no groups if the tile is smaller than its halo.
Layout lay_out(const Problem& problem, const Tiling& tiling, const Target& target, Index slices, int steps);

/// The widest run of cells that the kernel would move as one aligned word.
int widest_word(const Problem& problem, const Tiling& tiling);

} // namespace clfleet::stencil
