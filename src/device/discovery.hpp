#pragma once

#include <clfleet/device_info.hpp>
#include <clfleet/opencl.hpp>

#include <vector>

namespace clfleet::device {

struct Found {
    cl_device_id id;
    DeviceInfo info;
};

/// This host's usable devices in the order of their indices; none where there is no OpenCL.
std::vector<Found> discover();

/// A device that the caller has found, with the index 0.
Found identify(cl_device_id id);

} // namespace clfleet::device
