#include "device/discovery.hpp"

#include "device/listing.hpp"
#include "device/status.hpp"

#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace clfleet::device {
namespace {

DeviceKind kind_of(cl_device_type type) {
    // A simulator that claims every type is no GPU.
    if (type & CL_DEVICE_TYPE_CPU)
        return type & CL_DEVICE_TYPE_GPU ? DeviceKind::accelerator : DeviceKind::cpu;
    return type & CL_DEVICE_TYPE_GPU ? DeviceKind::gpu : DeviceKind::accelerator;
}

std::string bus_address(cl_device_id id, const std::string& extensions) {
    if (extensions.find("cl_khr_pci_bus_info") == std::string::npos)
        return {};
    const auto pci = query<cl_device_pci_bus_info_khr>(clGetDeviceInfo, id, CL_DEVICE_PCI_BUS_INFO_KHR);
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
}

DeviceInfo describe(cl_platform_id platform, cl_device_id id) {
    const auto text = [&](cl_device_info key) { return query<std::string>(clGetDeviceInfo, id, key); };
    const std::string extensions = text(CL_DEVICE_EXTENSIONS);
    return {.kind = kind_of(query<cl_device_type>(clGetDeviceInfo, id, CL_DEVICE_TYPE)),
            .name = text(CL_DEVICE_NAME),
            .vendor = text(CL_DEVICE_VENDOR),
            .platform = query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
            .version = text(CL_DEVICE_VERSION),
            .driver = text(CL_DRIVER_VERSION),
            .bus_address = bus_address(id, extensions),
            .compute_units = query<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_MAX_COMPUTE_UNITS),
            .memory = query<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_GLOBAL_MEM_SIZE),
            .largest_buffer = query<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            .has_double = extensions.find("cl_khr_fp64") != std::string::npos};
}

bool is_usable(cl_device_id id) {
    return query<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_AVAILABLE) &&
           query<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_COMPILER_AVAILABLE);
}

} // namespace

Found identify(cl_device_id id) {
    return {id, describe(query<cl_platform_id>(clGetDeviceInfo, id, CL_DEVICE_PLATFORM), id)};
}

std::vector<Found> discover() {
    std::vector<Found> found;
    for (cl_platform_id platform : list_handles<cl_platform_id>(clGetPlatformIDs))
        for (cl_device_id id : list_handles<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
            // A driver that is registered twice lists the same handles twice.
            if (is_usable(id) && std::ranges::count(found, id, &Found::id) == 0)
                found.push_back({id, describe(platform, id)});
    // Platforms come in the order of a directory listing, which can differ between runs.
    std::ranges::stable_sort(found, {}, [](const Found& each) { return std::tie(each.info.kind, each.info.platform); });
    for (std::size_t i = 0; i < found.size(); ++i)
        found[i].info.index = static_cast<int>(i);
    return found;
}

} // namespace clfleet::device
