// Rectangles and images across ranks. Each rank passes null for the handles that only the other uses.

#include "distributedcl/fixture.hpp"

namespace clfleet::test {
namespace {

constexpr std::size_t zero[] = {0, 0, 0};

class Shapes : public Distributed {
protected:
    /// A 4 x 3 image of one int a pixel, on one rank.
    device::Memory image_on(int owner, Ints pixels) {
        const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
        cl_image_desc description{};
        description.image_type = CL_MEM_OBJECT_IMAGE2D;
        description.image_width = 4;
        description.image_height = 3;
        cl_mem image = nullptr;
        EXPECT_OK(
            dcl.CreateImage(&image, context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels.data(), {owner}));
        return device::Memory(image);
    }

    device::Memory buffer_on(int owner, const Ints& values) const {
        return rank == owner ? opencl().buffer(values) : device::Memory();
    }

    void expect_pixels(const device::Memory& image, const Ints& expected) {
        const std::size_t whole[] = {4, 3, 1};
        Ints pixels(12);
        EXPECT_OK(dcl.EnqueueReadImage(queue, image.get(), CL_TRUE, zero, whole, 0, 0, pixels.data(), 0, nullptr,
                                       nullptr, {last}));
        EXPECT_EQ(pixels, rank == last ? expected : Ints(12));
    }

    void expect_buffer(const device::Memory& buffer, const Ints& expected) {
        if (rank == last) {
            EXPECT_EQ(opencl().read<int>(buffer), expected);
        }
    }

    static constexpr std::size_t corner[] = {2, 1, 0};
    static constexpr std::size_t square[] = {2, 2, 1};
};

TEST_F(Shapes, RectanglesOfABarrierCountElements) {
    data_barrier<int> b = barrier_with(Ints(12), 4);
    const device::Memory from = buffer_on(0, counting(24, 0));
    const device::Memory to = buffer_on(last, Ints(10));
    const std::size_t origin[] = {1, 0, 0};
    const std::size_t box[] = {2, 2, 2};
    EXPECT_OK(dcl.EnqueueReadBufferRect(queue, from.get(), CL_TRUE, corner, origin, box, 4, 12, 3, 6, &b, 0, nullptr,
                                        nullptr, nullptr, 0));
    EXPECT_THAT(contents(b), ElementsAre(0, 6, 7, 0, 10, 11, 0, 18, 19, 0, 22, 23));
    EXPECT_OK(dcl.EnqueueWriteBufferRect(queue, to.get(), CL_FALSE, origin, origin, box, 0, 0, 3, 6, &b, 0, nullptr,
                                         nullptr, nullptr, 0, {last}));
    expect_buffer(to, {0, 6, 7, 10, 11, 18, 19, 22, 23, 0});
    EXPECT_THROW(dcl.EnqueueReadBufferRect(queue, from.get(), CL_TRUE, zero, corner, box, 0, 0, 3, 6, &b, 0, nullptr,
                                           nullptr, nullptr, 0),
                 std::runtime_error);
}

TEST_F(Shapes, ARectangleIsCopiedInBytes) {
    const device::Memory from = buffer_on(0, counting(12, 0));
    const device::Memory to = buffer_on(last, Ints(6));
    const std::size_t from_origin[] = {8, 1, 0};
    const std::size_t to_origin[] = {4, 0, 0};
    const std::size_t region[] = {8, 2, 1};
    EXPECT_OK(dcl.EnqueueCopyBufferRect(queue, from.get(), to.get(), from_origin, to_origin, region, 16, 0, 12, 0, 0,
                                        nullptr, nullptr, nullptr, 0, {last}));
    expect_buffer(to, {0, 6, 7, 0, 10, 11});
}

TEST_F(Shapes, PixelsPassThroughABarrier) {
    data_barrier<int> b = barrier_with(Ints(6));
    const device::Memory from = image_on(0, counting(12, 0));
    const device::Memory to = image_on(last, Ints(12));
    EXPECT_OK(
        dcl.EnqueueReadImage(queue, from.get(), CL_TRUE, corner, square, 3, 0, &b, 1, 0, nullptr, nullptr, nullptr, 0));
    EXPECT_THAT(contents(b), ElementsAre(0, 6, 7, 0, 10, 11));
    EXPECT_OK(dcl.EnqueueWriteImage(queue, to.get(), CL_FALSE, zero, square, 3, 0, &b, 1, 0, nullptr, nullptr, nullptr,
                                    0, {last}));
    expect_pixels(to, {6, 7, 0, 0, 10, 11, 0, 0, 0, 0, 0, 0});

    data_barrier<char> bytes = dcl.CreateBarrier<char>(16, 1, context);
    EXPECT_EQ(dcl.EnqueueReadImage(queue, from.get(), CL_TRUE, zero, square, 0, 0, &bytes, 0, 0, nullptr, nullptr,
                                   nullptr, 0),
              CL_INVALID_VALUE);
}

TEST_F(Shapes, ImagesAreCopiedToImagesAndBuffersAndBack) {
    const device::Memory image = image_on(0, counting(12, 0));
    const device::Memory buffer = buffer_on(0, counting(5, 20));
    const device::Memory to_image = image_on(last, Ints(12));
    const device::Memory to_buffer = buffer_on(last, Ints(5));
    EXPECT_OK(dcl.EnqueueCopyImage(queue, image.get(), to_image.get(), corner, zero, square, 0, nullptr, nullptr,
                                   nullptr, 0, {last}));
    EXPECT_OK(dcl.EnqueueCopyImageToBuffer(queue, image.get(), to_buffer.get(), corner, square, 4, 0, nullptr, nullptr,
                                           nullptr, 0, {last}));
    EXPECT_OK(dcl.EnqueueCopyBufferToImage(queue, buffer.get(), to_image.get(), 4, corner, square, 0, nullptr, nullptr,
                                           nullptr, 0, {last}));
    expect_buffer(to_buffer, {0, 6, 7, 10, 11});
    expect_pixels(to_image, {6, 7, 0, 0, 10, 11, 21, 22, 0, 0, 23, 24});
}

TEST_F(Shapes, AnImageIsFilledWithTheSourcesColour) {
    const device::Memory image = image_on(last, Ints(12));
    const cl_uint colour[] = {rank == 0 ? 9U : 1U, 0, 0, 0};
    EXPECT_OK(
        dcl.EnqueueFillImage(queue, image.get(), colour, corner, square, 0, nullptr, nullptr, nullptr, 0, {last}));
    expect_pixels(image, {0, 0, 0, 0, 0, 0, 9, 9, 0, 0, 9, 9});
}

} // namespace
} // namespace clfleet::test
