#pragma once

#include "device/strip.hpp"

#include <clfleet/opencl.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace clfleet::device {

/// Up is from the host to a device.
enum class Direction { up, down };

/// Starts a copy between a strip of `buffer` and consecutive host bytes. Throws OpenClError, naming `where`.
void enqueue_copy(cl_command_queue queue, cl_mem buffer, const Strip& strip, std::byte* packed, Direction direction,
                  cl_event* event, std::string_view where = {});

/// Like memcpy, for copies to and from staging. It writes past the caches, which spares the memory a third of its
/// traffic.
void copy_past_caches(std::byte* to, std::span<const std::byte> from);

/// Like memcpy, for one part of a copy of `total` bytes: past the caches if those would not stay in them.
void copy_bytes(std::byte* to, std::span<const std::byte> from, std::size_t total);

} // namespace clfleet::device
