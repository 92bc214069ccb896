// Another OpenCL library on a fleet's arrays: CLBlast multiplies each device's rows of a matrix by a vector.
#include <clfleet/clfleet.hpp>
#include <clfleet/on_device.hpp>

#include <clblast_c.h>

#include <string>

using namespace clfleet;

int main() {
    constexpr Index rows = 1009;
    constexpr Index columns = 211;
    const Fleet fleet;
    auto matrix = fleet.array<float>({rows, columns});
    matrix.generate([](Index row, Index column) { return row + column; });
    const auto product = fleet.array<float>({rows});
    auto ones = fleet.array<float>({columns});
    ones.fill(1);

    on_device({out(product, own), in(matrix, own), in(ones, all)}, [](std::span<const DeviceRows> parts) {
        auto [y, a, x] = std::array{parts[0], parts[1], parts[2]};
        const CLBlastStatusCode status =
            CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, a.rows.size(), columns, 1, a.buffer, a.offset,
                         columns, x.buffer, x.offset, 1, 0, y.buffer, y.offset, 1, &y.queue, nullptr);
        if (status != CLBlastSuccess)
            throw Error("CLBlastSgemv failed with status " + std::to_string(status));
    });

    const std::vector<float> sums = product.gather();
    Index wrong = 0;
    for (Index row = 0; row < rows; ++row)
        wrong += static_cast<Index>(sums[row]) != row * columns + columns * (columns - 1) / 2;
    fleet.print(wrong, " of ", rows, " sums are wrong on ", fleet.description());
    return wrong == 0 ? 0 : 1;
}
