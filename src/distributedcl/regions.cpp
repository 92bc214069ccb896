#include "distributedcl/regions.hpp"

#include <limits>

namespace distCL::detail {
namespace {

constexpr std::size_t huge = std::numeric_limits<std::size_t>::max();

std::size_t plus(std::size_t a, std::size_t b) {
    return a > huge - b ? huge : a + b;
}

void require(bool condition, std::string_view what) {
    device::check(condition ? CL_SUCCESS : CL_INVALID_VALUE, what);
}

std::size_t size_of(cl_mem buffer) {
    if (device::query<cl_mem_object_type>(clGetMemObjectInfo, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
        throw device::OpenClError(CL_INVALID_MEM_OBJECT, "the check that a transfer's memory is a buffer");
    return device::query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
}

std::size_t pixel_size_of(cl_mem image) {
    return device::query<std::size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

} // namespace

std::size_t times(std::size_t a, std::size_t b) {
    return b != 0 && a > huge / b ? huge : a * b;
}

std::optional<Strips> strips_of(const Box& box, std::size_t unit, std::size_t limit) {
    if (!box.origin || !box.region || !box.region[0] || !box.region[1] || !box.region[2])
        return {};
    const std::size_t length = times(box.region[0], unit);
    const std::size_t row = box.row_pitch ? times(box.row_pitch, unit) : length;
    const std::size_t slice = box.slice_pitch ? times(box.slice_pitch, unit) : times(row, box.region[1]);
    const auto place = [&](std::size_t x, std::size_t y, std::size_t z) {
        return plus(times(x, unit), plus(times(y, row), times(z, slice)));
    };
    const std::size_t first = place(box.origin[0], box.origin[1], box.origin[2]);
    const std::size_t end = plus(first, place(box.region[0], box.region[1] - 1, box.region[2] - 1));
    if (row < length || slice < times(row, box.region[1]) || end > limit)
        return {};
    Strips strips;
    for (std::size_t z = 0; z < box.region[2]; ++z)
        strips.push_back({first + z * slice, length, row, box.region[1]});
    return strips;
}

Triple triple(const std::size_t* values) {
    require(values != nullptr, "the check of a transfer's origin and region");
    return {values[0], values[1], values[2]};
}

std::size_t image_bytes(cl_mem image, const std::size_t* region) {
    const auto [width, height, depth] = triple(region);
    return times(times(pixel_size_of(image), width), times(height, depth));
}

DeviceRegion DeviceRegion::of_range(cl_mem buffer, std::size_t offset, std::size_t size) {
    require(plus(offset, size) <= size_of(buffer), "the check that a transfer's range lies in its buffer");
    return {buffer, {{offset, size}}};
}

DeviceRegion DeviceRegion::of_box(cl_mem buffer, const Box& box, std::size_t unit) {
    std::optional<Strips> strips = strips_of(box, unit, size_of(buffer));
    require(strips.has_value(), "the check that a transfer's rectangle lies in its buffer");
    return {buffer, std::move(*strips)};
}

DeviceRegion DeviceRegion::of_image(cl_mem image, const std::size_t* origin, const std::size_t* region,
                                    std::size_t pixel_size) {
    require(pixel_size == 0 || pixel_size == pixel_size_of(image), "the check that a barrier's element is one pixel");
    return {image, {{0, image_bytes(image, region)}}, true, triple(origin), triple(region)};
}

} // namespace distCL::detail
