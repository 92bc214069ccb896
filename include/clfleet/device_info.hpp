#pragma once

#include <clfleet/shape.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace clfleet {

enum class DeviceKind : std::uint8_t { gpu, accelerator, cpu };

/// An OpenCL device of one host.
struct DeviceInfo {
    /// What CLFLEET_DEVICES calls it: GPUs come first, then accelerators, then CPUs.
    int index = 0;
    DeviceKind kind = DeviceKind::cpu;
    std::string name;
    std::string vendor;
    std::string platform;
    std::string version;
    std::string driver;
    /// Equal for one physical device seen through two drivers; empty if unknown.
    std::string bus_address;
    unsigned compute_units = 0;
    std::uint64_t memory = 0;
    std::uint64_t largest_buffer = 0;
    bool has_double = false;
};

/// What one rank sees and uses.
struct RankInfo {
    Rank rank = 0;
    std::string host;
    std::vector<DeviceInfo> available;
    /// Indices into `available`; one may repeat.
    std::vector<int> used;
};

} // namespace clfleet
