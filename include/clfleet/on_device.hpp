#pragma once

#include <clfleet/use.hpp>

namespace clfleet {

/// AnyArray::on_device for several arrays, which are `in`, `out` or `inout`. The first array's rows are shared out, and
/// count as the indices of every window. `work` gets the rows from each window's first to its last, on one device; it
/// may be called several times, or never. Nothing checks that it keeps to them. Collective.
void on_device(const std::vector<Use>& uses, const std::function<void(std::span<const DeviceRows>)>& work);

} // namespace clfleet
