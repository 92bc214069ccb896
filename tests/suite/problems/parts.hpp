// What the files of problems share.
#pragma once

#include "problem.hpp"

#include <algorithm>
#include <cmath>

namespace clfleet::suite {

std::vector<Entry> linear_algebra();
std::vector<Entry> primitives();
std::vector<Entry> grids();
std::vector<Entry> irregular();

/// In [0, 1), and the same on every rank.
inline double noise(Index i, int seed) {
    std::uint64_t bits = (i + 1) * 0x9E3779B97F4A7C15 + seed;
    for (int round = 0; round < 2; ++round)
        bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
    return static_cast<double>(bits >> 11) * 0x1p-53;
}

/// Numbers in [0, limit).
template <class T = float>
Array<T> random_array(const Fleet& fleet, const Shape& shape, int seed, double limit = 1) {
    Array<T> array = fleet.array<T>(shape);
    array.generate([=](Index i) { return noise(i, seed) * limit; });
    return array;
}

inline int groups_for(int items, int group) {
    return (items + group - 1) / group;
}

inline int round_up(int items, int group) {
    return groups_for(items, group) * group;
}

/// The entries of a compressed sparse structure that belong to the launch's rows. `starts` ends with their total.
inline Window entries_of_rows(std::vector<int> starts) {
    return window([starts = std::move(starts)](Index first, Index last) {
        const Index rows = std::ssize(starts) - 1;
        return std::vector<Rows>{{starts[std::min(first, rows)], starts[std::min(last, rows)]}};
    });
}

/// Where each of `rows` rows starts, if they have from 0 to `longest` entries.
inline std::vector<int> random_starts(int rows, int longest) {
    std::vector<int> starts(rows + 1);
    for (int row = 0; row < rows; ++row)
        starts[row + 1] = starts[row] + static_cast<int>(noise(row, 99) * (longest + 1));
    return starts;
}

} // namespace clfleet::suite
