#pragma once

#include <clfleet/inspect.hpp>

namespace clfleet::inspect {

/// A place that names a driver's library.
struct DriverEntry {
    enum class Origin { file, variable, launcher };

    Origin origin;
    /// For messages: a file's path or a variable's name.
    std::string place;
    std::string library;
};

/// What the .icd files, the environment and the launcher's environment name. Some OpenCL libraries cut their variable
/// short as they read it, so call this before any OpenCL call.
std::vector<DriverEntry> driver_entries();

/// Loads each driver directly, and reports those that are broken, named twice, or hidden from the OpenCL library.
std::vector<Finding> check_drivers(const std::vector<DriverEntry>& entries);

/// Reports a GPU that the operating system has and none of the devices is.
std::vector<Finding> check_hardware(const std::vector<DeviceInfo>& available,
                                    const std::filesystem::path& device_files = "/dev");

} // namespace clfleet::inspect
