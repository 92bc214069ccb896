// Pictures of worlds: insulators are green, and other cells go from blue at 0 to red at 1.
#include "world.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>
#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <vector>

namespace clfleet::world {
namespace {

constexpr std::size_t pixel_size = 3;

/// Draws a band of rows at a time, as blue, green and red bytes, with each row padded to a multiple of 4 bytes.
class Painter {
public:
    explicit Painter(const Reader& world) : world_(world), width_(world.header().width) {}

    [[nodiscard]] std::uint64_t row_size() const { return width_ * pixel_size + width_ % 4; }
    [[nodiscard]] std::uint64_t band_rows() const { return std::max<std::uint64_t>((1U << 20U) / width_, 1); }

    std::span<const std::uint8_t> paint(std::uint64_t first_row, std::uint64_t rows) {
        flags_.resize(rows * width_);
        temperatures_.resize(rows * width_);
        pixels_.resize(rows * row_size());
        world_.read_flags(first_row * width_, flags_);
        world_.read_temperatures(first_row * width_, temperatures_);
        for (std::uint64_t y = 0; y < rows; ++y)
            paint_row(&flags_[y * width_], &temperatures_[y * width_], width_, &pixels_[y * row_size()]);
        return pixels_;
    }

private:
    static void paint_row(const std::uint8_t* flags, const float* temperatures, std::uint64_t width,
                          std::uint8_t* pixel) {
        for (std::uint64_t x = 0; x < width; ++x, pixel += pixel_size) {
            const auto heat = static_cast<std::uint8_t>(temperatures[x] * 255.0F);
            const bool wall = flags[x] == insulator;
            pixel[0] = static_cast<std::uint8_t>(wall ? 0 : 255 - heat);
            pixel[1] = wall ? 255 : 0;
            pixel[2] = wall ? 0 : heat;
        }
    }

    const Reader& world_;
    std::uint64_t width_;
    std::vector<std::uint8_t> flags_;
    std::vector<float> temperatures_;
    std::vector<std::uint8_t> pixels_;
};

void write_bmp(const std::filesystem::path& path, const Reader& world) {
    constexpr std::uint64_t header_size = 54;
    constexpr std::uint64_t pixels_per_metre = 2835;
    Painter painter(world);
    const auto [width, height, alpha] = world.header();
    const std::uint64_t size = header_size + height * painter.row_size();
    if (size > std::numeric_limits<std::uint32_t>::max()) {
        throw Error(
            fmt::format("a picture of {} x {} cells is over BMP's limit of 4 GiB. Write a .png", width, height));
    }
    constexpr std::uint64_t one_plane_of_24_bits = 1U | 24U << 16U;
    const std::array<std::uint64_t, 13> fields{size,
                                               0,
                                               header_size,
                                               40,
                                               width,
                                               height,
                                               one_plane_of_24_bits,
                                               0,
                                               size - header_size,
                                               pixels_per_metre,
                                               pixels_per_metre};
    std::array<char, header_size> header{'B', 'M'};
    for (std::size_t i = 0; i < fields.size(); ++i)
        std::memcpy(&header[2 + 4 * i], &fields[i], 4);

    write_file(path, size, [&, rows = height](Output& output) {
        for (std::uint64_t y = 0; y < rows; y += painter.band_rows()) {
            const auto band = painter.paint(y, std::min(painter.band_rows(), rows - y));
            output.write(header_size + y * painter.row_size(), std::as_bytes(band));
            // Not before the first band is good, so that a small bad world sends nothing down a pipe.
            if (y == 0)
                output.write(0, std::as_bytes(std::span(header)));
        }
    });
}

/// libpng's state. Its callbacks leave by an exception where a C program would make a long jump.
struct PngStream {
    explicit PngStream(Output& destination) : output(destination) {
        if (info == nullptr)
            throw std::bad_alloc();
        png_set_write_fn(png, this, append, [](png_structp) {});
    }
    PngStream(const PngStream&) = delete;
    PngStream& operator=(const PngStream&) = delete;
    ~PngStream() { png_destroy_write_struct(&png, &info); }

    [[noreturn]] static void fail(png_structp /*png*/, png_const_charp message) {
        throw Error(fmt::format("cannot encode the picture as PNG: {}", message));
    }

    static void append(png_structp png, png_bytep bytes, std::size_t count) {
        auto& stream = *static_cast<PngStream*>(png_get_io_ptr(png));
        stream.output.write(stream.length, std::as_bytes(std::span(bytes, count)));
        stream.length += count;
    }

    Output& output;
    std::uint64_t length = 0;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr);
    png_infop info = png_create_info_struct(png);
};

void encode_png(Output& output, const Reader& world) {
    const auto [width, height, alpha] = world.header();
    if (std::max(width, height) > PNG_UINT_31_MAX)
        throw Error(fmt::format("a picture of {} x {} cells is over PNG's limit of 2^31 a side", width, height));
    PngStream stream(output);
    png_set_user_limits(stream.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(stream.png, stream.info, static_cast<png_uint_32>(width), static_cast<png_uint_32>(height), 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // Heat is smooth, so differences between rows are long runs: far quicker than a search, and as small.
    png_set_filter(stream.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(stream.png, Z_RLE);
    png_write_info(stream.png, stream.info);
    png_set_bgr(stream.png);

    Painter painter(world);
    for (std::uint64_t top = height; top > 0;) {
        const std::uint64_t rows = std::min(painter.band_rows(), top);
        top -= rows;
        const auto band = painter.paint(top, rows);
        for (std::uint64_t y = rows; y > 0; --y)
            png_write_row(stream.png, &band[(y - 1) * painter.row_size()]);
    }
    png_write_end(stream.png, nullptr);
}

} // namespace

void write_picture(const std::filesystem::path& path, const Reader& world, PictureFormat format) {
    if (format == PictureFormat::bmp)
        return write_bmp(path, world);
    write_file(path, 0, [&](Output& output) { encode_png(output, world); });
}

} // namespace clfleet::world
