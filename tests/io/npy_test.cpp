#include "io/npy_reader.hpp"
#include "support/scratch.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

namespace clfleet::io {
namespace {

using test::contents;
using test::Scratch;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Saves each sample as N.npy, in some version, order and byte order, and as N.plain, the way `numpy.save` would.
constexpr const char* numpy_samples = R"(
import itertools, numpy as np
random = np.random.default_rng(1)
types = ['b1', 'i1', 'u2', 'i4', 'u8', 'f2', 'f4', 'f8', 'c8', 'c16', 'V12']
shapes = [(), (0,), (3, 0, 2), (17,), (1, 9), (67, 45), (5, 1, 7, 3), (2, 3, 4, 5, 6, 2)]
for n, (kind, shape, order, endian) in enumerate(itertools.product(types, shapes, 'CF', '<>')):
    plain = np.frombuffer(random.bytes(int(np.prod(shape)) * np.dtype(kind).itemsize), kind).reshape(shape)
    with open(f'{n}.plain', 'wb') as file:
        np.save(file, plain)
    stored = plain.byteswap().view(endian + kind) if endian == '>' and kind != 'V12' else plain
    with open(f'{n}.npy', 'wb') as file:
        np.lib.format.write_array(file, np.array(stored, order=order), (n % 3 + 1, 0))
)";
constexpr int sample_count = 11 * 8 * 2 * 2;

std::string read_elements(const NpyReader& reader, std::uint64_t first, std::uint64_t count) {
    std::string bytes(count * reader.header().type.size, '?');
    reader.read(first, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

TEST(Npy, ReadsAnyRangeOfWhatNumPyWritesAndWritesItsHeaders) {
    const Scratch scratch;
    ASSERT_EQ(scratch.python(numpy_samples).status, 0);
    std::mt19937_64 random(sample_count);
    for (int n = 0; n < sample_count; ++n) {
        SCOPED_TRACE(contents(scratch / fmt::format("{}.npy", n)).substr(10, 90));
        const NpyReader reader{InputFile(scratch / fmt::format("{}.npy", n))};
        const NpyHeader& header = reader.header();
        const std::string data = read_elements(reader, 0, header.elements);
        ASSERT_TRUE(format_npy_header(header.type, header.shape) + data ==
                    contents(scratch / fmt::format("{}.plain", n)));
        for (int range = 0; range < 20; ++range) {
            const std::uint64_t first = random() % (header.elements + 1);
            const std::uint64_t count = random() % (header.elements - first + 1);
            ASSERT_TRUE(read_elements(reader, first, count) ==
                        data.substr(first * header.type.size, count * header.type.size))
                << count << " elements from " << first;
        }
        EXPECT_THROW(read_elements(reader, header.elements, 1), Error);
    }
}

std::string npy_with(const std::string& dictionary, std::size_t data_size = 24) {
    return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dictionary.size()) + '\0' + dictionary +
           std::string(data_size, '\0');
}

std::string npy_of(const std::string& type, const std::string& shape, std::size_t data_size = 24) {
    return npy_with("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + ", }\n", data_size);
}

TEST(Npy, AcceptsOtherWritersSpelling) {
    const Scratch scratch;
    const auto path = scratch.write("a.npy", npy_with(R"({ "shape":(2L,3L) ,"fortran_order" : True,"descr":"=f4"})"));
    const NpyHeader header = read_npy_header(InputFile(path));
    EXPECT_THAT(header.shape, ElementsAre(2, 3));
    EXPECT_EQ(header.type, (NpyType{'f', 4}));
    EXPECT_TRUE(header.fortran_order);
}

TEST(Npy, RefusalsNameTheFileAndTheCause) {
    const Scratch scratch;
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "it is empty"},
        {"1.0, 2.0, 3.0\n", "does not start like one"},
        {"PK\3\4 and so on", ".npz archive"},
        {std::string("\x93NUMPY\4\0\0\0\0\0", 12), "version is 4"},
        {std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12), "over the limit"},
        {npy_of("'<f4'", "(2, 3)").substr(0, 30), "truncated"},
        {npy_of("'<f4'", "(2, 3)", 23), "promises 24 bytes of data and 23 follow"},
        {npy_of("'<f4'", "(1000000, 1000000)"), "promises 4000000000000 bytes"},
        {npy_of("'<f4'", "(4294967296, 4294967296)"), "impossibly large"},
        {npy_of("'<f4'", "(-2, 3)"), "the length of an axis"},
        {npy_of("'|O'", "(2,)"), "'|O' is not numeric"},
        {npy_of("'<U3'", "(2,)"), "'<U3' is not numeric"},
        {npy_of("'<f3'", "(2,)"), "'<f3' is not numeric"},
        {npy_of("[('x', '<f4')]", "(2,)"), "it holds records"},
        {npy_with("{'descr': '<f4', 'shape': (6,)}"), "lacks one of"},
    };
    for (const auto& [bytes, cause] : cases) {
        const auto path = scratch.write("bad.npy", bytes);
        EXPECT_THAT([&] { return read_npy_header(InputFile(path)); },
                    ThrowsMessage<Error>(AllOf(HasSubstr("bad.npy"), HasSubstr(cause))));
    }
}

TEST(Npy, DamagedHeadersAreRefusedOrStayInsideTheFile) {
    const Scratch scratch;
    const std::string good = npy_with("{'descr': '>f4', 'fortran_order': True, 'shape': (2, 3), }\n");
    std::mt19937 random(good.size());
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string bytes = good;
        for (int edit = 0; edit <= round % 3; ++edit)
            bytes[random() % bytes.size()] = good[random() % good.size()];
        try {
            const NpyReader reader{InputFile(scratch.write("a.npy", bytes))};
            EXPECT_LE(reader.header().data_offset + read_elements(reader, 0, reader.header().elements).size(),
                      bytes.size());
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 1000);
}

} // namespace
} // namespace clfleet::io
