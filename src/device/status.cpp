#include "device/status.hpp"

#include <clew.h>
#include <fmt/core.h>

namespace clfleet::device {
namespace {

std::string_view remedy(cl_int status) {
    switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return " The device is out of memory: add devices or ranks, or free what other programs hold.";
    case CL_OUT_OF_HOST_MEMORY:
        return " The host is out of memory: run fewer ranks on it.";
    case CL_OUT_OF_RESOURCES:
    case CL_INVALID_COMMAND_QUEUE:
        return " A kernel may have run outside its arrays, or need more registers or local memory than there are; "
               "CLFLEET_CHECK=all checks every launch.";
    default:
        return "";
    }
}

} // namespace

OpenClError::OpenClError(cl_int status, std::string_view call, std::string_view where)
    : Error(fmt::format("{} failed{}{} with {}.{}", call, where.empty() ? "" : " on ", where, status_name(status),
                        remedy(status))),
      status_(status) {}

std::string status_name(cl_int status) {
    const std::string name = clewErrorString(status);
    return name.starts_with("CL_") ? name : fmt::format("the driver's own error {}", status);
}

} // namespace clfleet::device
