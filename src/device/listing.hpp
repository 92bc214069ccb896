#pragma once

#include <clfleet/opencl.hpp>

#include <vector>

namespace clfleet::device {

/// The handles that a clGet*IDs call lists; none if it fails, so that one broken driver hides no other.
template <class T, class Lister, class... Keys>
std::vector<T> list_handles(Lister get, Keys... keys) {
    cl_uint count = 0;
    if (get(keys..., 0, nullptr, &count) != CL_SUCCESS)
        return {};
    std::vector<T> handles(count);
    return count != 0 && get(keys..., count, handles.data(), nullptr) == CL_SUCCESS ? handles : std::vector<T>{};
}

} // namespace clfleet::device
