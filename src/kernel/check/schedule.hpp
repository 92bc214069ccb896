#pragma once

#include "kernel/call.hpp"

#include <unordered_map>

namespace clfleet::kernel {

/// The history of one kernel's launches with one set of shapes and declarations.
struct CheckRecord {
    std::uint64_t launches = 0;
    /// This rank's pieces have proved quick enough to check wholly.
    bool is_quick = false;
    /// Its arrays are small and its samples quick, on all ranks.
    bool is_light = false;
    /// What the next check is expected to cost.
    double seconds = 0;
};

/// Counts a kernel's launches, to say which are checked. Every rank counts alike.
class CheckSchedule {
public:
    /// Counts the call. Returns its record if it is launch 1, 2, 4, 8... of its kind, and otherwise null.
    [[nodiscard]] CheckRecord* count(const Call& call);

private:
    /// Launches that differ only in their ranges or in where their windows lie. The first few places count apart; a
    /// sweep, which has a new one each time, then shares the last record.
    struct Kind {
        std::vector<std::uint64_t> places;
        std::array<CheckRecord, 8> records;
    };

    std::unordered_map<std::uint64_t, Kind> kinds_;
};

} // namespace clfleet::kernel
