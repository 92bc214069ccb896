#include "parts.hpp"

namespace clfleet::suite {
namespace {

Problem matrix_product(const Fleet& fleet, int rows) {
    const int inner = rows + 2;
    const int columns = rows / 2 + 1;
    const auto a = random_array(fleet, {rows, inner}, 1);
    const auto b = random_array(fleet, {inner, columns}, 2);
    const auto c = fleet.array<float>({rows, columns});
    const auto serial = [=] {
        const auto left = numbers_of(a), right = numbers_of(b);
        std::vector<double> product(c.size());
        for (int i = 0; i < rows; ++i)
            for (int j = 0; j < columns; ++j)
                for (int k = 0; k < inner; ++k)
                    product[i * columns + j] += left[i * inner + k] * right[k * columns + j];
        return std::vector<Expected>{{c, product, 1e-6 * inner}};
    };
    return {{{"matrix_product",
              {round_up(columns, 16), round_up(rows, 16)},
              {16, 16},
              {rows, inner, columns, in(a, own), in(b, all), out(c, own)}}},
            {"matrix_product", "B", in(b, own)},
            serial,
            "-D TILE=16"};
}

Problem sparse_product(const Fleet& fleet, int rows) {
    const std::vector<int> starts = random_starts(rows, 14);
    const auto row_start = fleet.array_of(starts);
    const auto column = random_array<int>(fleet, {starts.back()}, 1, rows);
    const auto value = random_array(fleet, {starts.back()}, 2);
    const auto x = random_array(fleet, {rows}, 3);
    const auto y = fleet.array<float>({rows});
    const auto serial = [=] {
        const auto columns = column.gather();
        const auto values = numbers_of(value), vector = numbers_of(x);
        std::vector<double> product(rows);
        for (int row = 0; row < rows; ++row)
            for (int k = starts[row]; k < starts[row + 1]; ++k)
                product[row] += values[k] * vector[columns[k]];
        return std::vector<Expected>{{y, product, 1e-5}};
    };
    const Window entries = entries_of_rows(starts);
    return {{{"sparse_product",
              {round_up(rows, 128)},
              {128},
              {in(row_start, halo(1)), in(column, entries), in(value, entries), in(x, all), out(y, own), rows}}},
            {"sparse_product", "x", in(x, halo(100))},
            serial};
}

Problem transpose(const Fleet& fleet, int height) {
    const int width = height + 14;
    const auto from = random_array(fleet, {height, width}, 1);
    const auto to = fleet.array<float>({width, height});
    const auto serial = [=] {
        const auto before = numbers_of(from);
        std::vector<double> after(before.size());
        for (int y = 0; y < height; ++y)
            for (int x = 0; x < width; ++x)
                after[x * height + y] = before[y * width + x];
        return std::vector<Expected>{{to, after}};
    };
    return {{{"transpose",
              {round_up(width, 16), round_up(height, 16)},
              {16, 16},
              {out(to, own.along(1)), in(from, own), width, height}}},
            {"transpose", "to", out(to, own)},
            serial};
}

Problem normal_product(const Fleet& fleet, int rows) {
    const int columns = rows - 10;
    const auto a = random_array(fleet, {rows, columns}, 1);
    const auto x = random_array(fleet, {columns}, 2);
    const auto between = fleet.array<float>({rows});
    const auto y = fleet.array<float>({columns});
    const auto serial = [=] {
        const auto matrix = numbers_of(a), vector = numbers_of(x);
        std::vector<double> product(columns);
        for (int i = 0; i < rows; ++i) {
            double row_times_x = 0;
            for (int j = 0; j < columns; ++j)
                row_times_x += matrix[i * columns + j] * vector[j];
            for (int j = 0; j < columns; ++j)
                product[j] += matrix[i * columns + j] * row_times_x;
        }
        return std::vector<Expected>{{y, product, 1e-6 * rows * columns}};
    };
    return {{{"by_rows", {round_up(rows, 32)}, {32}, {in(a, own), in(x, all), out(between, own), rows, columns}},
             {"by_columns",
              {round_up(columns, 32)},
              {32},
              {in(a, own.along(1)), in(between, all), out(y, own), rows, columns}}},
            {"by_columns", "A", in(a, own)},
            serial};
}

Problem grid_stride(const Fleet& fleet, int n) {
    const auto x = random_array(fleet, {n}, 1);
    const auto y = random_array(fleet, {n}, 2);
    const auto serial = [=] {
        const auto addend = numbers_of(x);
        auto total = numbers_of(y);
        for (int i = 0; i < n; ++i)
            total[i] += 0.75 * addend[i];
        return std::vector<Expected>{{y, total, 1e-6}};
    };
    return {{{"grid_stride", {round_up(n / 7, 128)}, {128}, {0.75F, in(x, all), scatter(y, all), cl_uint(n)}}},
            {"grid_stride", "y", inout(y, own)},
            serial};
}

} // namespace

std::vector<Entry> linear_algebra() {
    return {{"matrix_product", matrix_product, {83, 401, 4099}},
            {"sparse_product", sparse_product, {1009, 500'009, 4'000'037}},
            {"transpose", transpose, {83, 2003, 8191}},
            {"normal_product", normal_product, {173, 2003, 8191}},
            {"grid_stride", grid_stride, {5003, 4'000'037, 64'000'031}}};
}

} // namespace clfleet::suite
