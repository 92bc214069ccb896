#include "inspect/drivers.hpp"

#include "device/listing.hpp"
#include "inspect/tools.hpp"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <sstream>

namespace clfleet::inspect {
namespace {

namespace fs = std::filesystem;
using Origin = DriverEntry::Origin;

constexpr const char* list_variable = "OCL_ICD_FILENAMES";

DriverEntry read_entry(const fs::path& file) {
    std::array<char, 4096> line{};
    std::ifstream(file).getline(line.data(), line.size());
    return {Origin::file, file, line.data()};
}

/// As ocl-icd reads them: OCL_ICD_VENDORS is a folder, an .icd file or a library.
std::vector<DriverEntry> vendor_entries() {
    const fs::path usual = variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const fs::path chosen = variable("OCL_ICD_VENDORS", usual.string());
    std::error_code error;
    if (chosen != usual && !fs::is_directory(chosen, error)) {
        if (chosen.extension() != ".icd")
            return {{Origin::variable, "OCL_ICD_VENDORS", chosen}};
        return {read_entry(fs::exists(usual / chosen, error) ? usual / chosen : chosen)};
    }
    std::vector<DriverEntry> entries;
    for (const fs::directory_entry& file : fs::directory_iterator(chosen, error))
        if (file.path().extension() == ".icd")
            entries.push_back(read_entry(file));
    std::ranges::sort(entries, {}, &DriverEntry::place);
    return entries;
}

/// The list that this rank's launcher was started with. An OpenCL library in the launcher may have overwritten its
/// colons with NULs, which is why the ranks get only the first name; the others then follow without a '='.
std::string launchers_list() {
    if (variable("OMPI_COMM_WORLD_RANK", variable("PMIX_RANK", variable("PMI_RANK"))).empty())
        return {};
    const std::string start = fmt::format("{}=", list_variable);
    std::ifstream environment(fmt::format("/proc/{}/environ", getppid()));
    std::string list;
    for (std::string item; std::getline(environment, item, '\0');) {
        if (item.starts_with(start))
            list = item.substr(start.size()) + ':';
        else if (!list.empty() && item.find('=') == std::string::npos)
            list += item + ':';
        else if (!list.empty())
            break;
    }
    return list;
}

void add_list(std::vector<DriverEntry>& entries, Origin origin, const std::string& list) {
    std::istringstream names(list);
    for (std::string name; std::getline(names, name, ':');)
        if (!name.empty() && std::ranges::count(entries, name, &DriverEntry::library) == 0)
            entries.push_back({origin, list_variable, name});
}

struct Driver {
    /// Equal for two names of one library. It stays loaded, as in the OpenCL library.
    void* handle = nullptr;
    std::vector<cl_platform_id> platforms;
    /// Empty if the driver works.
    std::string fault;
};

Driver load(const std::string& library) {
    if (library.empty())
        return {.fault = "it is empty or cannot be read"};
    void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!handle && (library.find_first_of(" \t\r") != std::string::npos || library.starts_with("\xEF\xBB\xBF")))
        return {.fault = "the library does not load, and its name holds a space, a Windows line ending or a "
                         "byte-order mark"};
    if (!handle)
        return {.fault = dlerror()};
    const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(handle, "clGetExtensionFunctionAddress"));
    const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find ? find("clIcdGetPlatformIDsKHR") : nullptr);
    if (!list)
        return {.fault = fmt::format("{} is no OpenCL driver", library)};
    return {handle, device::list_handles<cl_platform_id>(list)};
}

std::string advice_to_add_file(const DriverEntry& entry) {
    return fmt::format("write the line {} into a file whose name ends in .icd, in /etc/OpenCL/vendors or in a folder "
                       "that you name, with a slash at its end, in OCL_ICD_VENDORS.",
                       entry.library);
}

std::string remedy_for_passed_over(const DriverEntry& entry) {
    if (entry.origin != Origin::file)
        return "Not every OpenCL library reads that variable, so " + advice_to_add_file(entry);
    // CUDA's library joins the variable and each file's name with nothing between them.
    const std::string vendors = variable("OCL_ICD_VENDORS");
    if (!vendors.empty() && !vendors.ends_with('/'))
        return "Set OCL_ICD_VENDORS to that file's folder, with a slash at its end: the OpenCL library of the CUDA "
               "toolkit accepts nothing else.";
    return "Install an OpenCL library that reads .icd files (on Debian and Ubuntu: ocl-icd-libopencl1), and take any "
           "other libOpenCL out of LD_LIBRARY_PATH.";
}

Finding hidden(const DriverEntry& entry) {
    if (entry.origin == Origin::launcher)
        return {Severity::failure, "vanished",
                fmt::format("the devices of {} vanish under the MPI launcher: it was given that driver in {}, but did "
                            "not pass it on.",
                            entry.library, entry.place),
                "Export HWLOC_COMPONENTS=-opencl before mpirun, or use clfleet --ranks; or " +
                    advice_to_add_file(entry)};
    return {Severity::failure, "driver-entry",
            fmt::format("{} names the working driver {}, but the OpenCL library does not offer it.", entry.place,
                        entry.library),
            remedy_for_passed_over(entry)};
}

} // namespace

std::vector<DriverEntry> driver_entries() {
    std::vector<DriverEntry> entries = vendor_entries();
    add_list(entries, Origin::variable, variable(list_variable));
    add_list(entries, Origin::launcher, launchers_list());
    return entries;
}

std::vector<Finding> check_drivers(const std::vector<DriverEntry>& entries) {
    const auto offered = device::list_handles<cl_platform_id>(clGetPlatformIDs);
    const auto is_hidden = [&](cl_platform_id platform) { return std::ranges::count(offered, platform) == 0; };
    std::vector<Finding> findings;
    std::map<void*, std::string> first_places;
    for (const DriverEntry& entry : entries) {
        const Driver driver = load(entry.library);
        const auto [first, is_new] = first_places.try_emplace(driver.handle, entry.place);
        // A variable that repeats a file serves the OpenCL libraries that read only one of the two.
        if (driver.handle && !is_new && entry.origin != Origin::file)
            continue;
        if (!driver.fault.empty())
            findings.push_back({Severity::failure, "driver-entry",
                                fmt::format("the driver entry in {} is broken: {}.", entry.place, driver.fault),
                                "Reinstall that driver, correct the library's name, or remove the entry."});
        else if (!is_new)
            findings.push_back({Severity::warning, "duplicate-entry",
                                fmt::format("{} and {} name the same driver, so some programs see its devices twice.",
                                            first->second, entry.place),
                                "Remove one of the two entries."});
        else if (driver.platforms.empty())
            findings.push_back(
                {Severity::warning, "driver-entry",
                 fmt::format("the driver {} of {} loads, but finds none of its hardware.", entry.library, entry.place),
                 "If this host has such hardware, check that its kernel module is loaded and of the "
                 "same version, and that you may open its files in /dev."});
        else if (std::ranges::any_of(driver.platforms, is_hidden))
            findings.push_back(hidden(entry));
    }
    return findings;
}

std::vector<Finding> check_hardware(const std::vector<DeviceInfo>& available, const fs::path& device_files) {
    struct Maker {
        const char* file;
        const char* name;
        const char* vendor;
        const char* driver;
    };
    std::vector<Finding> findings;
    for (const Maker& maker : {Maker{"nvidiactl", "NVIDIA", "NVIDIA", "libnvidia-opencl.so.1"},
                               Maker{"kfd", "AMD", "Advanced Micro Devices", "libamdocl64.so"}}) {
        const auto is_theirs = [&](const DeviceInfo& device) {
            return device.kind == DeviceKind::gpu &&
                   (device.vendor.starts_with(maker.vendor) || device.vendor.starts_with(maker.name));
        };
        if (std::error_code error;
            fs::exists(device_files / maker.file, error) && std::ranges::none_of(available, is_theirs))
            findings.push_back(
                {Severity::warning, "vanished",
                 fmt::format("the host has an {} GPU, but OpenCL offers none.", maker.name),
                 fmt::format(
                     "Install the GPU's OpenCL driver, and name it ({}) in an .icd file in /etc/OpenCL/vendors. "
                     "If the GPU is missing only under a launcher, export HWLOC_COMPONENTS=-opencl before "
                     "mpirun, and ask the scheduler for a GPU.",
                     maker.driver)});
    }
    return findings;
}

} // namespace clfleet::inspect
