// Small jobs on every engine. They abort the process on a wrong result.
#pragma once

#include <clfleet/clfleet.hpp>

#include <functional>

inline constexpr std::string_view kernels =
#include "job/kernels.cl.inc"
    ;

/// What a part calls halfway.
using Midway = std::function<void()>;

struct Part {
    std::string_view name;
    void (*run)(const clfleet::Fleet&, const Midway&);
};

/// kernels, stencils, checkpoints, streams, ffts and distributedcl. All but the last read in.npy.
std::span<const Part> all_parts();

/// Writes in.npy.
void write_input(const clfleet::Fleet& fleet);

/// Requires that whatever files the parts have left, however they ended, are whole and right. Then removes them.
void check_leftovers(const clfleet::Fleet& fleet);

void require(bool right);
void run_distributedcl(const clfleet::Fleet& fleet, const Midway& midway);
