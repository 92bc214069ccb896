#include "parts.hpp"

#include <numeric>

namespace clfleet::suite {
namespace {

constexpr int group = 128;

Problem histogram(const Fleet& fleet, int n) {
    constexpr cl_uint per_item = 16;
    const auto data = random_array<cl_uchar>(fleet, {n}, 1, 256);
    const auto bins = random_array<cl_uint>(fleet, {256}, 2, 10);
    const auto serial = [=] {
        auto counts = numbers_of(bins);
        for (const cl_uchar byte : data.gather())
            ++counts[byte];
        return std::vector<Expected>{{bins, counts}};
    };
    return {{{"histogram",
              {groups_for(n, group * per_item) * group},
              {group},
              {in(data, own(per_item)), cl_uint(n), per_item, reduce(bins, sum)}}},
            {"histogram", "data", in(data, own(per_item - 1))},
            serial};
}

Problem tree_reduction(const Fleet& fleet, int n) {
    const int groups = groups_for(n, 2 * group);
    const auto numbers = random_array(fleet, {n}, 1);
    const auto sums = fleet.array<float>({groups});
    const auto serial = [=] {
        const auto addends = numbers_of(numbers);
        std::vector<double> totals(groups);
        for (int i = 0; i < n; ++i)
            totals[i / (2 * group)] += addends[i];
        return std::vector<Expected>{{sums, totals, 1e-4}};
    };
    return {{{"tree_reduction",
              {groups * group},
              {group},
              {in(numbers, per_group(2 * group)), out(sums, per_group()), local(group), cl_uint(n)}}},
            {"tree_reduction", "numbers", in(numbers, own)},
            serial,
            "-DT=float"};
}

Problem scan(const Fleet& fleet, int n) {
    const int blocks = groups_for(n, group);
    const auto numbers = random_array<cl_uint>(fleet, {n}, 1, 16);
    const auto sums = fleet.array<cl_uint>({n});
    const auto totals = fleet.array<cl_uint>({blocks});
    const auto serial = [=] {
        auto running = numbers_of(numbers);
        std::partial_sum(running.begin(), running.end(), running.begin());
        return std::vector<Expected>{{sums, running}};
    };
    return {{{"scan_blocks",
              {blocks * group},
              {group},
              {in(numbers, own), out(sums, own), out(totals, per_group()), local(group), n}},
             {"scan_totals", {group}, {group}, {inout(totals, all), local(group), blocks}},
             {"add_totals", {blocks * group}, {group}, {inout(sums, own), in(totals, per_group().shift(-1)), n}}},
            {"add_totals", "totals", in(totals, per_group())},
            serial};
}

} // namespace

std::vector<Entry> primitives() {
    return {{"histogram", histogram, {13'001, 8'000'009, 256'000'001}},
            {"tree_reduction", tree_reduction, {2003, 4'000'037, 64'000'031}},
            {"scan", scan, {1009, 2'000'003, 32'000'011}}};
}

} // namespace clfleet::suite
