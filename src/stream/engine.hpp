#pragma once

#include "stream/job.hpp"

#include <clfleet/stream.hpp>

namespace clfleet::stream {

/// Streams a launch. `storages` holds the elements of each of its uses, whose arrays give only shapes and types.
/// Collective. See Stream for what it throws.
StreamReport run(runtime::FleetState& fleet, const kernel::BoundLaunch& launch, std::span<Storage* const> storages,
                 const StreamOptions& options);

} // namespace clfleet::stream
