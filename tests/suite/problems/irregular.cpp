#include "parts.hpp"

#include <deque>

namespace clfleet::suite {
namespace {

constexpr int body_group = 64;

Problem n_body(const Fleet& fleet, int n) {
    constexpr float softening = 0.1F;
    constexpr float dt = 0.01F;
    auto position = fleet.array<cl_float4>({n});
    position.generate([n](Index i) {
        const auto random = [i](int seed) { return static_cast<float>(noise(i, seed)); };
        return cl_float4{{random(1), random(2), random(3), random(4) / static_cast<float>(n)}};
    });
    const auto moved = fleet.array<cl_float4>({n});
    const auto velocity = fleet.array<cl_float4>({n});
    const auto serial = [=] {
        const auto x = numbers_of(position);
        auto v = numbers_of(velocity);
        auto after = x;
        for (int i = 0; i < 4 * n; i += 4) {
            for (int j = 0; j < 4 * n; j += 4) {
                const double distance = std::hypot(x[j] - x[i], x[j + 1] - x[i + 1], x[j + 2] - x[i + 2]);
                const double pull = x[j + 3] / std::pow(std::hypot(distance, softening), 3);
                for (int axis = 0; axis < 3; ++axis)
                    v[i + axis] += dt * pull * (x[j + axis] - x[i + axis]);
            }
            for (int axis = 0; axis < 3; ++axis)
                after[i + axis] += dt * v[i + axis];
        }
        return std::vector<Expected>{{velocity, v, 1e-7}, {moved, after, 1e-6}};
    };
    return {{{"advance_bodies",
              {round_up(n, body_group)},
              {body_group},
              {in(position, all), out(moved, own), inout(velocity, own), local(body_group), n, softening, dt}}},
            {"advance_bodies", "position", in(position, own)},
            serial};
}

Problem k_means(const Fleet& fleet, int n) {
    constexpr int clusters = 7;
    constexpr int dimensions = 5;
    // Whole numbers make the distances exact, so that rounding decides no membership.
    auto points = fleet.array<float>({dimensions, n});
    points.generate([](Index i) { return std::floor(noise(i, 1) * 100); });
    auto centres = fleet.array<float>({clusters, dimensions});
    centres.generate([](Index i) { return std::floor(noise(i, 2) * 100); });
    const auto membership = random_array<int>(fleet, {n}, 3, clusters);
    const auto changes = fleet.array<int>({1});
    const auto serial = [=] {
        const auto x = numbers_of(points), c = numbers_of(centres);
        auto nearest = numbers_of(membership);
        double changed = 0;
        for (int i = 0; i < n; ++i) {
            std::array<double, clusters> distances{};
            for (int k = 0; k < clusters * dimensions; ++k)
                distances[k / dimensions] += std::pow(x[k % dimensions * n + i] - c[k], 2);
            const auto best = static_cast<double>(std::ranges::min_element(distances) - distances.begin());
            changed += std::exchange(nearest[i], best) != best;
        }
        return std::vector<Expected>{{membership, nearest}, {changes, {changed}}};
    };
    const Window all_but_the_last = window([](Index, Index) { return std::vector<Rows>{{0, clusters - 1}}; });
    return {{{"k_means",
              {round_up(n, 128)},
              {128},
              {in(points, own.along(1)), in(centres, all), inout(membership, own), reduce(changes, sum), n, clusters,
               dimensions}}},
            {"k_means", "centres", in(centres, all_but_the_last)},
            serial};
}

std::vector<double> depths_from(int source, const std::vector<int>& starts, const std::vector<int>& targets) {
    std::vector<double> depths(starts.size() - 1, -1);
    depths[source] = 0;
    for (std::deque queue{source}; !queue.empty(); queue.pop_front())
        for (int edge = starts[queue.front()]; edge < starts[queue.front() + 1]; ++edge)
            if (depths[targets[edge]] < 0) {
                depths[targets[edge]] = depths[queue.front()] + 1;
                queue.push_back(targets[edge]);
            }
    return depths;
}

Problem breadth_first(const Fleet& fleet, int n) {
    struct Node {
        int first_edge;
        int edges;
    };
    const std::vector<int> starts = random_starts(n, 10);
    auto nodes = fleet.array<Node>({n});
    nodes.generate([&](Index i) { return Node{starts[i], starts[i + 1] - starts[i]}; });
    const auto targets = random_array<int>(fleet, {starts.back()}, 1, n);
    const auto frontier = fleet.array<char>({n});
    const auto reached = fleet.array<char>({n});
    const auto depth = fleet.array<int>({n});
    const auto deepest = fleet.array<int>({1});
    int source = n / 3;
    while (starts[source + 1] - starts[source] < 5)
        ++source;

    const Range range(round_up(n, 128));
    const Window edges = entries_of_rows(starts);
    std::vector<Step> steps{{"start_search", range, {128}, {out(frontier, own), out(depth, own), source, n}}};
    // More levels than a random graph of this size has.
    for (int level = 1; level <= std::log2(n); ++level) {
        steps.push_back({"expand",
                         range,
                         {128},
                         {in(nodes, own), in(targets, edges), in(frontier, own), scatter(reached, all), n}});
        steps.push_back(
            {"advance",
             range,
             {128},
             {out(frontier, own), inout(reached, own), inout(depth, own), scatter(deepest, all), level, n}});
    }
    const auto serial = [=] {
        const std::vector<double> depths = depths_from(source, starts, targets.gather());
        return std::vector<Expected>{{depth, depths}, {deepest, {std::ranges::max(depths)}}};
    };
    return {steps, {"expand", "reached", out(reached, own)}, serial};
}

Problem wavefront(const Fleet& fleet, int rows) {
    constexpr int tile = 16;
    const int columns = rows - 10;
    const auto down = random_array<char>(fleet, {rows}, 1, 4);
    const auto across = random_array<char>(fleet, {columns}, 2, 4);
    auto table = fleet.array<int>({rows + 1, columns + 1});
    table.generate([](Index row, Index column) { return row == 0 || column == 0 ? row + column : 0; });

    std::vector<Step> steps;
    const int tiles_down = groups_for(rows, tile);
    const int tiles_across = groups_for(columns, tile);
    for (int diagonal = 0; diagonal < tiles_down + tiles_across - 1; ++diagonal) {
        const int first = std::max(0, diagonal - tiles_across + 1);
        const int last = std::min(diagonal + 1, tiles_down);
        steps.push_back({"wavefront",
                         {(last - first) * tile},
                         {tile},
                         {inout(table, halo(1), own.shift(1)), in(down, own), in(across, all), rows, columns, diagonal},
                         {first * tile}});
    }
    const auto serial = [=] {
        const auto a = down.gather(), b = across.gather();
        auto d = numbers_of(table);
        for (int row = 0; row < rows; ++row)
            for (int column = 0; column < columns; ++column) {
                const int i = row * (columns + 1) + column;
                d[i + columns + 2] = std::min({d[i] + (a[row] != b[column]), d[i + 1] + 1, d[i + columns + 1] + 1});
            }
        return std::vector<Expected>{{table, d}};
    };
    return {steps, {"wavefront", "table", inout(table, own.shift(1))}, serial};
}

} // namespace

std::vector<Entry> irregular() {
    return {{"nbody", n_body, {331, 3001, 65'537}},
            {"k_means", k_means, {1009, 500'009, 16'000'057}},
            {"breadth_first", breadth_first, {1009, 200'003, 4'000'037}},
            {"wavefront", wavefront, {83, 1009, 8191}}};
}

} // namespace clfleet::suite
