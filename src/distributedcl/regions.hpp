#pragma once

#include "distributedcl/session.hpp"

#include <array>

namespace distCL::detail {

using Strips = std::vector<device::Strip>;
using Triple = std::array<std::size_t, 3>;

/// Stops at the largest size_t, which no range check lets through.
[[nodiscard]] std::size_t times(std::size_t a, std::size_t b);

/// The strips of a box whose first coordinates and pitches count `unit` bytes, if it is valid and ends by `limit`.
[[nodiscard]] std::optional<Strips> strips_of(const Box& box, std::size_t unit, std::size_t limit);

/// Part of a buffer or of an image. The makers throw OpenClError.
struct DeviceRegion {
    cl_mem memory = nullptr;
    /// For an image, one strip of as many bytes as its pixels take.
    Strips strips;
    bool is_image = false;
    Triple origin{};
    Triple extent{};

    static DeviceRegion of_range(cl_mem buffer, std::size_t offset, std::size_t size);
    static DeviceRegion of_box(cl_mem buffer, const Box& box, std::size_t unit);
    /// `pixel_size`, unless 0, is what the image's must be.
    static DeviceRegion of_image(cl_mem image, const std::size_t* origin, const std::size_t* region,
                                 std::size_t pixel_size = 0);
};

/// Makes a region, and only on the ranks that use it: elsewhere the handle may be anything.
using RegionMaker = std::function<DeviceRegion()>;

/// Throws OpenClError if it is null.
[[nodiscard]] Triple triple(const std::size_t* values);
/// The bytes in `region` of an image like this one. Throws OpenClError.
[[nodiscard]] std::size_t image_bytes(cl_mem image, const std::size_t* region);

} // namespace distCL::detail
