#include "reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

namespace clfleet::test {
namespace {

template <class... Values>
std::string printed(const char* format, Values... values) {
    std::array<char, 100> text{};
    std::snprintf(text.data(), text.size(), format, values...);
    return text.data();
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class Real>
Real next_temperature(const PlainWorld& world, const std::vector<Real>& old, int x, int y, Real outer) {
    const Real inner = 1 - outer / 4;
    Real weight = inner;
    Real sum = inner * old[y * world.width + x];
    for (const auto& [i, j] : {std::pair{x, y - 1}, {x, y + 1}, {x - 1, y}, {x + 1, y}}) {
        if (i < 0 || j < 0 || i == world.width || j == world.height || world.flags[j * world.width + i] == 2)
            continue;
        weight += outer;
        sum += outer * old[j * world.width + i];
    }
    const Real mean = sum / weight;
    return mean > 0 ? std::min<Real>(mean, 1) : 0;
}

template <class Real>
std::vector<Real> simulate(const PlainWorld& world, float dt, int steps) {
    std::vector<Real> now(world.temperatures.begin(), world.temperatures.end());
    for (int step = 0; step < steps; ++step) {
        const std::vector<Real> old = now;
        for (int y = 0; y < world.height; ++y)
            for (int x = 0; x < world.width; ++x)
                if (world.flags[y * world.width + x] == 0)
                    now[y * world.width + x] = next_temperature(world, old, x, y, Real{world.alpha} * dt);
    }
    return now;
}

} // namespace

PlainWorld PlainWorld::random(int width, int height) {
    PlainWorld world{width, height, 0.25F};
    std::mt19937 random(width * 1000 + height);
    for (int cell = 0; cell < width * height; ++cell) {
        world.flags.push_back(random() % 5 == 0 ? 1 + random() % 2 : 0);
        const float fraction = static_cast<float>(random() % 16'777'217) * 0x1p-24F;
        world.temperatures.push_back(std::ldexp(fraction, random() % 4 == 0 ? -static_cast<int>(random() % 150) : 0));
    }
    return world;
}

PlainWorld PlainWorld::from_binary(const std::string& bytes) {
    PlainWorld world;
    int start = 0;
    if (std::sscanf(bytes.c_str(), "HPCEHeatWorldV0Binary %d %d %f -%n", &world.width, &world.height, &world.alpha,
                    &start) != 3)
        throw std::runtime_error("not a binary world");
    const std::size_t cells = world.width * world.height;
    world.flags.resize(cells);
    world.temperatures.resize(cells);
    bytes.copy(reinterpret_cast<char*>(world.flags.data()), 4 * cells, start);
    bytes.copy(reinterpret_cast<char*>(world.temperatures.data()), 4 * cells, start + 4 * cells + 1);
    return world;
}

std::string PlainWorld::text() const {
    std::string flag_lines;
    std::string temperature_lines;
    for (int cell = 0; cell < width * height; ++cell) {
        const char* end = (cell + 1) % width == 0 ? "\n" : "";
        flag_lines += printed(" %u%s", flags[cell], end);
        temperature_lines += printed(" %.8f%s", temperatures[cell], end);
    }
    return printed("HPCEHeatWorldV0\n%d %d %g\n-\n", width, height, alpha) + flag_lines + "-\n" + temperature_lines +
           "End\n";
}

std::string PlainWorld::binary() const {
    return printed("HPCEHeatWorldV0Binary\n%d %d %g\n-", width, height, alpha) + bytes_of(flags) + "-" +
           bytes_of(temperatures) + "End\n";
}

std::string PlainWorld::bmp() const {
    std::vector<std::uint8_t> pixels;
    for (int cell = 0; cell < width * height; ++cell) {
        const int heat = static_cast<int>(temperatures[cell] * 255);
        for (const int byte : flags[cell] == 2 ? std::array{0, 255, 0} : std::array{255 - heat, 0, heat})
            pixels.push_back(byte);
        while ((cell + 1) % width == 0 && pixels.size() % 4 != 0)
            pixels.push_back(0);
    }
    const int size = static_cast<int>(pixels.size());
    return "BM" + bytes_of<int>({54 + size, 0, 54, 40, width, height}) + bytes_of<short>({1, 24}) +
           bytes_of<int>({0, size, 2835, 2835, 0, 0}) + bytes_of(pixels);
}

PlainWorld PlainWorld::stepped(float dt, int steps) const {
    return {width, height, alpha, flags, simulate<float>(*this, dt, steps)};
}

std::vector<double> PlainWorld::stepped_in_double(float dt, int steps) const {
    return simulate<double>(*this, dt, steps);
}

double PlainWorld::distance(const std::vector<double>& others) const {
    double largest = 0;
    for (std::size_t cell = 0; cell < others.size(); ++cell)
        if (const double gap = std::abs(temperatures.at(cell) - others[cell]); !(gap <= largest))
            largest = std::isnan(gap) ? INFINITY : gap;
    return largest;
}

std::filesystem::path golden_folder() {
    const char* source = std::getenv("CLFLEET_SOURCE_DIR");
    return std::filesystem::path(source != nullptr ? source : ".") / "../shared/compat/golden";
}

} // namespace clfleet::test
