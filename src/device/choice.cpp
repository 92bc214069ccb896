#include "device/choice.hpp"

#include "device/words.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::device {
namespace {

std::string listing(std::span<const DeviceInfo> available) {
    std::string text;
    for (const DeviceInfo& device : available)
        text += fmt::format("{}{} ({})", text.empty() ? "" : ", ", device.index, device.name);
    return text;
}

bool same_chip(const DeviceInfo& a, const DeviceInfo& b) {
    if (a.kind == DeviceKind::cpu && b.kind == DeviceKind::cpu)
        return true;
    return !a.bus_address.empty() && a.bus_address == b.bus_address && a.platform != b.platform;
}

/// A chip that several drivers offer is taken once.
std::vector<int> chips(std::span<const DeviceInfo> available, bool cpus, bool others) {
    std::vector<int> chosen;
    for (const DeviceInfo& device : available)
        if ((device.kind == DeviceKind::cpu ? cpus : others) &&
            std::ranges::none_of(chosen, [&](int earlier) { return same_chip(available[earlier], device); }))
            chosen.push_back(device.index);
    return chosen;
}

std::vector<int> select(std::span<const DeviceInfo> available, std::string_view selection) {
    const std::string word = normalized(selection);
    if (word.empty()) {
        const std::vector<int> fast = chips(available, false, true);
        return fast.empty() ? chips(available, true, false) : fast;
    }
    if (word == "gpu" || word == "cpu" || word == "all")
        return chips(available, word != "gpu", word != "cpu");
    std::vector<int> chosen;
    for (const std::string& item : list_items(word)) {
        const std::optional<int> index = number<int>(item);
        if (!index)
            throw Error(fmt::format("the devices '{}' are not gpu, cpu, all, or indices such as 0,1.", selection));
        if (*index < 0 || *index >= std::ssize(available))
            throw Error(fmt::format("there is no device {}. This host has {}.", *index, listing(available)));
        chosen.push_back(*index);
    }
    return chosen;
}

} // namespace

std::vector<int> choose_devices(std::span<const DeviceInfo> available, std::string_view selection, int host_rank,
                                int host_ranks) {
    if (available.empty())
        throw Error("found no OpenCL device. Install your GPU's OpenCL driver, or PoCL for the CPU (on Debian and "
                    "Ubuntu: pocl-opencl-icd).");
    const std::vector<int> chosen = select(available, selection);
    if (chosen.empty())
        throw Error(fmt::format("found no {} device. This host has {}.", normalized(selection), listing(available)));
    const auto first = std::ssize(chosen) * host_rank / host_ranks;
    const auto last = std::max(std::ssize(chosen) * (host_rank + 1) / host_ranks, first + 1);
    return {chosen.begin() + first, chosen.begin() + last};
}

} // namespace clfleet::device
