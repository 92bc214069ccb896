#pragma once

#include "runtime/task.hpp"
#include "stream/storage.hpp"

#include <vector>

namespace clfleet::stream {

using plan::Footprint;

/// One array of a stream, however often it is passed.
struct Flow {
    /// A resident array is only read, and anywhere, so each device gets it once.
    enum class Role : std::uint8_t { chunked, resident, reduced };

    Storage* storage = nullptr;
    /// Positions in the task's uses.
    std::vector<std::size_t> uses;
    Role role = Role::resident;
    bool is_read = false;
    bool is_written = false;
    /// Every window is on the first axis and follows the index or is `all`, and none wraps: a chunk's are one interval.
    bool is_simple = true;

    [[nodiscard]] Footprint footprint(const runtime::Task& task, Interval part) const;
};

/// `storages` has one for each of the task's uses. Throws Error for what cannot be streamed.
std::vector<Flow> make_flows(const runtime::Task& task, std::span<Storage* const> storages);

} // namespace clfleet::stream
