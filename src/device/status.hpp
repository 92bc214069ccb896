#pragma once

#include <clfleet/error.hpp>
#include <clfleet/opencl.hpp>

#include <string>
#include <string_view>

namespace clfleet::device {

/// A failed OpenCL call.
class OpenClError : public Error {
public:
    /// `where` is Device::where(), or empty.
    OpenClError(cl_int status, std::string_view call, std::string_view where = {});
    [[nodiscard]] cl_int status() const { return status_; }

private:
    cl_int status_;
};

/// Such as "CL_INVALID_VALUE".
std::string status_name(cl_int status);

inline void check(cl_int status, std::string_view call, std::string_view where = {}) {
    if (status != CL_SUCCESS) [[unlikely]]
        throw OpenClError(status, call, where);
}

/// One answer of a clGet*Info function: `query<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_MAX_COMPUTE_UNITS)`.
template <class T, class Getter, class... Keys>
T query(Getter get, Keys... keys) {
    T value{};
    if constexpr (std::is_same_v<T, std::string>) {
        std::size_t size = 0;
        check(get(keys..., 0, nullptr, &size), "an OpenCL query");
        value.resize(size);
        check(get(keys..., size, value.data(), nullptr), "an OpenCL query");
        value.resize(std::char_traits<char>::length(value.c_str()));
    } else {
        check(get(keys..., sizeof value, &value, nullptr), "an OpenCL query");
    }
    return value;
}

} // namespace clfleet::device
