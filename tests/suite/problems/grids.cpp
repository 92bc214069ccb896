#include "parts.hpp"

namespace clfleet::suite {
namespace {

Problem convolution(const Fleet& fleet, int height) {
    const int width = height - 6;
    const auto image = random_array(fleet, {height, width}, 1);
    const auto filter = random_array(fleet, {5, 5}, 2);
    const auto result = fleet.array<float>(image.shape());
    const auto serial = [=] {
        const auto pixels = numbers_of(image), weights = numbers_of(filter);
        std::vector<double> filtered(pixels.size());
        for (int i = 0; i < height * width; ++i)
            for (int k = 0; k < 25; ++k)
                filtered[i] += weights[k] * pixels[std::clamp(i / width + k / 5 - 2, 0, height - 1) * width +
                                                   std::clamp(i % width + k % 5 - 2, 0, width - 1)];
        return std::vector<Expected>{{result, filtered, 1e-5}};
    };
    return {{{"convolution",
              {round_up(width, 32), round_up(height, 8)},
              {32, 8},
              {in(image, halo(2)), out(result, own), in(filter, all), local(36 * 12), cl_int2{{width, height}}}}},
            {"convolution", "image", in(image, halo(1))},
            serial,
            "-D RADIUS=2"};
}

struct Lattice {
    int width;
    int height;
    float relaxation;
};

std::vector<double> stream_and_collide(const std::vector<double>& before, const Lattice& lattice) {
    constexpr std::array cx{0, 1, 0, -1, 0, 1, -1, -1, 1};
    constexpr std::array cy{0, 0, 1, 0, -1, 1, 1, -1, -1};
    const auto [width, height, relaxation] = lattice;
    std::vector<double> after(before.size());
    for (int site = 0; site < width * height; ++site) {
        std::array<double, 9> f{};
        double density = 0, px = 0, py = 0;
        for (int q = 0; q < 9; ++q) {
            f[q] = before[(q * height + (site / width - cy[q] + height) % height) * width +
                          (site - cx[q] + width) % width];
            density += f[q];
            px += cx[q] * f[q];
            py += cy[q] * f[q];
        }
        for (int q = 0; q < 9; ++q) {
            const double weight = 4. / 9 / std::pow(4, cx[q] * cx[q] + cy[q] * cy[q]);
            const double along = cx[q] * px + cy[q] * py;
            const double rest = density + 3 * along + (4.5 * along * along - 1.5 * (px * px + py * py)) / density;
            after[q * width * height + site] = std::lerp(f[q], weight * rest, double{relaxation});
        }
    }
    return after;
}

Problem lattice_boltzmann(const Fleet& fleet, int height) {
    const Lattice lattice{height - 6, height, 0.8F};
    const auto even = random_array(fleet, {9, height, lattice.width}, 1);
    const auto odd = fleet.array<float>(even.shape());
    const auto step = [&](const AnyArray& before, const AnyArray& after) {
        return Step{"lattice_boltzmann",
                    {round_up(lattice.width, 64), round_up(height, 2)},
                    {64, 2},
                    {in(before, halo(1, periodic).along(1)), out(after, own.along(1)), lattice}};
    };
    const auto serial = [=] {
        return std::vector<Expected>{
            {even, stream_and_collide(stream_and_collide(numbers_of(even), lattice), lattice), 1e-5}};
    };
    return {{step(even, odd), step(odd, even)}, {"lattice_boltzmann", "before", in(even, halo(1).along(1))}, serial};
}

Problem x_is_row(const Fleet& fleet, int rows) {
    const int columns = rows - 6;
    const auto ey = random_array(fleet, {rows, columns}, 1);
    const auto hz = random_array(fleet, {rows, columns}, 2);
    const auto serial = [=] {
        const auto magnetic = numbers_of(hz);
        auto electric = numbers_of(ey);
        for (int i = columns; i < rows * columns; ++i)
            electric[i] -= (magnetic[i] - magnetic[i - columns]) / 2;
        return std::vector<Expected>{{ey, electric, 1e-6}};
    };
    return {{{.kernel = "x_is_row",
              .global = {round_up(rows, 8), round_up(columns, 32)},
              .group = {8, 32},
              .operands = {inout(ey, own), in(hz, halo(1)), 0.5F, rows, columns},
              .split = 0}},
            {"x_is_row", "hz", in(hz, own)},
            serial};
}

Problem skip_border(const Fleet& fleet, int nz) {
    const int ny = nz - 4;
    const int nx = nz + 2;
    const auto u = random_array(fleet, {nz, ny, nx}, 1);
    const auto next = random_array(fleet, u.shape(), 2);
    const auto serial = [=] {
        const auto before = numbers_of(u);
        auto after = numbers_of(next);
        for (int z = 1; z < nz - 1; ++z)
            for (int y = 1; y < ny - 1; ++y)
                for (int x = 1; x < nx - 1; ++x) {
                    const int i = (z * ny + y) * nx + x;
                    after[i] = 0;
                    for (const int stride : {1, nx, nx * ny})
                        after[i] += (before[i - stride] + before[i + stride]) / 6;
                }
        return std::vector<Expected>{{next, after, 1e-6}};
    };
    return {{{"skip_border", {nx, ny, nz}, {}, {in(u, halo(1)), out(next, own)}}},
            {"skip_border", "u", in(u, own)},
            serial};
}

Problem edges(const Fleet& fleet, int height) {
    const int width = height + 6;
    const auto image = random_array<cl_uchar>(fleet, {height, width}, 1, 256);
    const auto strength = random_array<cl_uchar>(fleet, image.shape(), 2, 256);
    const auto serial = [=] {
        const auto pixels = image.gather();
        auto after = numbers_of(strength);
        for (int y = 1; y < height - 1; ++y)
            for (int x = 1; x < width - 1; ++x) {
                const cl_uchar* p = &pixels[y * width + x];
                const auto slope = [p](int along, int across) {
                    return std::abs(p[along - across] + 2 * p[along] + p[along + across] - p[-along - across] -
                                    2 * p[-along] - p[across - along]);
                };
                after[y * width + x] = std::min((slope(1, width) + slope(width, 1)) / 4, 255);
            }
        return std::vector<Expected>{{strength, after}};
    };
    return {{{"edges", {width - 2, height - 2}, {}, {in(image, halo(1)), out(strength, own)}, {1, 1}}},
            {"edges", "image", in(image, own)},
            serial};
}

} // namespace

std::vector<Entry> grids() {
    return {{"convolution", convolution, {43, 1009, 8191}},
            {"lattice_boltzmann", lattice_boltzmann, {23, 503, 3001}},
            {"x_is_row", x_is_row, {43, 2003, 8191}},
            {"skip_border", skip_border, {17, 197, 401}},
            {"edges", edges, {43, 1011, 8193}}};
}

} // namespace clfleet::suite
