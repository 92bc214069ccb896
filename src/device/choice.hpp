#pragma once

#include <clfleet/device_info.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace clfleet::device {

/// The indices of the devices that one of a host's ranks uses: at least one. `selection` is CLFLEET_DEVICES. The chosen
/// devices are dealt out in order, and ranks share them if there are too few. Throws Error if nothing fits.
std::vector<int> choose_devices(std::span<const DeviceInfo> available, std::string_view selection, int host_rank,
                                int host_ranks);

} // namespace clfleet::device
