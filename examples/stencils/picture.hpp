#pragma once

#include <clfleet/clfleet.hpp>

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

/// Has rank 0 write a PNG of `shade(y, x)`: 0 is white, and towards 1 and -1 it darkens to red and to blue.
template <class Shade>
void draw(const clfleet::Fleet& fleet, const std::string& file, int height, int width, Shade shade) {
    if (fleet.rank() != 0)
        return;
    constexpr int levels = 31; // of each sign; few colours keep the file small
    std::vector<png_byte> palette;
    for (int level = -levels; level <= levels; ++level)
        for (const int darkest : level < 0 ? std::array{16, 58, 120} : std::array{165, 15, 35})
            palette.push_back(255 - (255 - darkest) * std::abs(level) / levels);
    std::vector<png_byte> pixels;
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            pixels.push_back(std::lround((std::clamp<double>(shade(y, x), -1, 1) + 1) * levels));

    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(width),
                    .height = static_cast<png_uint_32>(height),
                    .format = PNG_FORMAT_RGB_COLORMAP,
                    .colormap_entries = 2 * levels + 1};
    if (png_image_write_to_file(&image, file.c_str(), 0, pixels.data(), 0, palette.data()) == 0)
        throw clfleet::Error("cannot write " + file + ": " + image.message);
}
