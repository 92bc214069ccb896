#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clfleet::inspect {

/// A kernel, as its driver describes it.
struct KernelFacts {
    std::string name;
    std::size_t local_bytes = 0;
    std::size_t private_bytes = 0;
    std::size_t largest_group = 0;
    /// The work-group size to show code for, as PoCL writes it ("64-1-1"); empty for any.
    std::string group;
};

/// What a driver's program binary holds for these kernels, as text. Where a tool is missing or fails, the text says so
/// and shows what it can.
std::string describe_binary(std::string_view binary, const std::vector<KernelFacts>& kernels);

} // namespace clfleet::inspect
