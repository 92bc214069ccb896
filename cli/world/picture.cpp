// Pictures of worlds: insulators are green, and other cells go from blue at 0 to red at 1.
#include "in_order.hpp"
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

using Bytes = std::vector<std::uint8_t>;

/// Draws bands of rows, on any thread.
class Painter {
public:
    /// BMP has blue, green and red bytes, in rows padded to a multiple of 4. PNG has red first, a byte before each row
    /// for its filter, and the top row first.
    Painter(const Reader& world, PictureFormat format)
        : world_(world), width_(world.header().width), is_png_(format == PictureFormat::png) {}

    [[nodiscard]] std::uint64_t row_size() const { return width_ * pixel_size + (is_png_ ? 1 : width_ % 4); }
    [[nodiscard]] std::uint64_t band_rows() const { return std::max<std::uint64_t>((1U << 18U) / width_, 1); }
    [[nodiscard]] std::uint64_t bands() const { return (world_.header().height - 1) / band_rows() + 1; }

    [[nodiscard]] Bytes paint(std::uint64_t first_row, std::uint64_t rows) const {
        Bytes flags(rows * width_);
        std::vector<float> temperatures(rows * width_);
        Bytes pixels(rows * row_size());
        world_.read_flags(first_row * width_, flags);
        world_.read_temperatures(first_row * width_, temperatures);
        for (std::uint64_t y = 0; y < rows; ++y) {
            if (is_png_)
                paint_row<0, 2>(&flags[y * width_], &temperatures[y * width_], width_,
                                &pixels[(rows - 1 - y) * row_size() + 1]);
            else
                paint_row<2, 0>(&flags[y * width_], &temperatures[y * width_], width_, &pixels[y * row_size()]);
        }
        return pixels;
    }

private:
    template <int red, int blue>
    static void paint_row(const std::uint8_t* flags, const float* temperatures, std::uint64_t width,
                          std::uint8_t* pixel) {
        for (std::uint64_t x = 0; x < width; ++x, pixel += pixel_size) {
            const auto heat = static_cast<std::uint8_t>(temperatures[x] * 255.0F);
            const bool wall = flags[x] == insulator;
            pixel[blue] = static_cast<std::uint8_t>(wall ? 0 : 255 - heat);
            pixel[1] = wall ? 255 : 0;
            pixel[red] = wall ? 0 : heat;
        }
    }

    const Reader& world_;
    std::uint64_t width_;
    bool is_png_;
};

void write_bmp(const std::filesystem::path& path, const Reader& world) {
    constexpr std::uint64_t header_size = 54;
    constexpr std::uint64_t pixels_per_metre = 2835;
    const Painter painter(world, PictureFormat::bmp);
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

    const auto paint = [&, rows = height](std::uint64_t band) {
        const std::uint64_t first = band * painter.band_rows();
        return painter.paint(first, std::min(painter.band_rows(), rows - first));
    };
    write_file(path, size, [&](Output& output) {
        std::uint64_t offset = header_size;
        make_in_order(painter.bands(), paint, [&](const Bytes& pixels) {
            output.write(offset, std::as_bytes(std::span(pixels)));
            // Not before the first band is good, so that a small bad world sends nothing down a pipe.
            if (offset == header_size)
                output.write(0, std::as_bytes(std::span(header)));
            offset += pixels.size();
        });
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

/// Rows of a PNG, as a part of a deflate stream that refers to no other.
struct Deflated {
    Bytes bytes;
    std::uint64_t plain_size = 0;
    uLong checksum = 0;
};

/// Heat is smooth, so differences between rows are long runs: far quicker to find than matches, and as small.
Deflated deflate_rows(Bytes rows, std::uint64_t row_size) {
    for (std::uint64_t start = rows.size() - row_size; start > 0; start -= row_size) {
        std::uint8_t* const row = &rows[start];
        std::transform(row, row + row_size, row - row_size, row, std::minus());
        *row = PNG_FILTER_VALUE_UP;
    }
    // The row above the first is another band's, so it has differences between its own pixels.
    for (std::uint64_t i = row_size - 1; i > pixel_size; --i)
        rows[i] -= rows[i - pixel_size];
    rows[0] = PNG_FILTER_VALUE_SUB;

    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL - 1, Z_RLE) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, deflateEnd);
    Deflated result{{}, rows.size(), adler32_z(1, rows.data(), rows.size())};
    std::array<std::uint8_t, 1U << 16U> buffer{};
    stream.next_in = rows.data();
    for (std::uint64_t left = rows.size(); left > 0 || stream.avail_out == 0;) {
        const auto offered = static_cast<uInt>(std::min<std::uint64_t>(left, 1U << 30U));
        stream.avail_in = offered;
        stream.next_out = buffer.data();
        stream.avail_out = buffer.size();
        deflate(&stream, Z_SYNC_FLUSH);
        left -= offered - stream.avail_in;
        result.bytes.insert(result.bytes.end(), buffer.data(), stream.next_out);
    }
    return result;
}

/// libpng would deflate on one thread, so it gets the bands ready-made, between the two ends of a zlib stream.
void write_pixels(png_structp png, const Painter& painter, std::uint64_t height) {
    const auto write = [&](std::span<const std::uint8_t> bytes) {
        for (std::size_t at = 0; at < bytes.size(); at += PNG_UINT_31_MAX)
            png_write_chunk(png, reinterpret_cast<png_const_bytep>("IDAT"), &bytes[at],
                            std::min<std::size_t>(bytes.size() - at, PNG_UINT_31_MAX));
    };
    const auto encode = [&](std::uint64_t band) {
        const std::uint64_t top = height - band * painter.band_rows();
        const std::uint64_t rows = std::min(painter.band_rows(), top);
        return deflate_rows(painter.paint(top - rows, rows), painter.row_size());
    };
    constexpr std::array<std::uint8_t, 2> zlib_header{0x78, 0x01};
    write(zlib_header);
    uLong checksum = 1;
    make_in_order(painter.bands(), encode, [&](const Deflated& band) {
        write(band.bytes);
        checksum = adler32_combine(checksum, band.checksum, static_cast<z_off_t>(band.plain_size));
    });
    std::array<std::uint8_t, 6> last_block_and_checksum{0x03, 0x00};
    png_save_uint_32(&last_block_and_checksum[2], checksum);
    write(last_block_and_checksum);
}

void encode_png(Output& output, const Reader& world) {
    const auto [width, height, alpha] = world.header();
    if (std::max(width, height) > PNG_UINT_31_MAX)
        throw Error(fmt::format("a picture of {} x {} cells is over PNG's limit of 2^31 a side", width, height));
    PngStream stream(output);
    png_set_user_limits(stream.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(stream.png, stream.info, static_cast<png_uint_32>(width), static_cast<png_uint_32>(height), 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(stream.png, stream.info);
    write_pixels(stream.png, Painter(world, PictureFormat::png), height);
    png_write_chunk(stream.png, reinterpret_cast<png_const_bytep>("IEND"), nullptr, 0);
}

} // namespace

void write_picture(const std::filesystem::path& path, const Reader& world, PictureFormat format) {
    if (format == PictureFormat::bmp)
        return write_bmp(path, world);
    write_file(path, 0, [&](Output& output) { encode_png(output, world); });
}

} // namespace clfleet::world
