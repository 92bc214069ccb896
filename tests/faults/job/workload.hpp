#pragma once

#include <clfleet/clfleet.hpp>

#include <functional>

inline constexpr std::string_view kernels =
#include "job/kernels.cl.inc"
    ;

/// Writes in.npy.
void write_input(const clfleet::Fleet& fleet);

/// Loads in.npy, launches, reduces, steps a stencil and saves out.npy. Aborts the process on a wrong result.
/// `midway` runs between two launches.
void run_workload(
    const clfleet::Fleet& fleet, const std::function<void()>& midway = [] {});
