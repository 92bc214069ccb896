#include "harness.hpp"

#include "io/npy_reader.hpp"
#include "stencil/checkpoint_header.hpp"
#include "timeline/timeline.hpp"
#include "world/world.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <sstream>

namespace clfleet::fuzz {
namespace {

/// What `read` makes of the bytes, which must be the same from a file and from a pipe.
auto from_file_and_pipe(std::string_view bytes, const auto& read) {
    if (bytes.size() % 8 != 0) // a pipe's large buffer is slow under ASan
        return read(InputFile(Sample(bytes).path()));
    std::optional<decltype(read(InputFile("")))> piped;
    try {
        piped = read(InputFile(Sample(bytes, true).path()));
    } catch (const Error&) {
        static_cast<void>(read(InputFile(Sample(bytes).path())));
        require(false, "a pipe takes what a file does");
    }
    require(must_accept([&] { return read(InputFile(Sample(bytes).path())); }) == piped, "a pipe gives the same");
    return *piped;
}

struct NpyContents {
    io::NpyType type;
    std::vector<std::uint64_t> shape;
    std::string elements;

    bool operator==(const NpyContents&) const = default;
};

NpyContents read_npy(InputFile file) {
    const io::NpyReader reader(std::move(file));
    const io::NpyHeader& header = reader.header();
    NpyContents contents{header.type, header.shape, std::string(header.elements * header.type.size, '\0')};
    const auto bytes = std::as_writable_bytes(std::span(contents.elements));
    const std::uint64_t cut = header.elements / 3;
    reader.read(cut, bytes.subspan(cut * header.type.size));
    reader.read(0, bytes.first(cut * header.type.size));
    return contents;
}

/// Element number `index` in C order, by the format's definition.
std::string npy_element(std::string_view file, const io::NpyHeader& header, std::uint64_t index) {
    std::uint64_t place = index;
    if (header.fortran_order) {
        place = 0;
        for (auto extent = header.shape.rbegin(); extent != header.shape.rend(); index /= *extent++)
            place = place * *extent + index % *extent;
    }
    std::string element(file.substr(header.data_offset + place * header.type.size, header.type.size));
    const std::size_t lane = header.type.kind == 'c' ? element.size() / 2 : element.size();
    for (std::size_t at = 0; header.swapped && header.type.kind != 'V' && at < element.size(); at += lane)
        std::reverse(element.data() + at, element.data() + at + lane);
    return element;
}

void feed_npy(std::string_view input) {
    const NpyContents contents = from_file_and_pipe(input, read_npy);
    const io::NpyHeader header = io::read_npy_header(InputFile(Sample(input).path()));
    std::string expected;
    for (std::uint64_t index = 0; index < header.elements; ++index)
        expected += npy_element(input, header, index);
    require(contents.elements == expected, "elements come in C order and this machine's byte order");
    const Sample saved(io::format_npy_header(contents.type, contents.shape) + contents.elements);
    require(must_accept([&] { return read_npy(InputFile(saved.path())); }) == contents, "an array round-trips");
}

std::string npy_seed(char version, const std::string& dictionary, std::size_t data_bytes) {
    std::string file = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(dictionary.size());
    file += std::string(version == 1 ? 1 : 3, '\0') + dictionary;
    for (std::size_t at = 0; at < data_bytes; ++at)
        file += static_cast<char>(at);
    return file;
}

struct WorldContents {
    std::uint64_t width;
    std::vector<std::uint8_t> flags;
    std::vector<float> temperatures;

    bool operator==(const WorldContents&) const = default;
};

WorldContents read_world(InputFile file) {
    const world::Reader reader(std::move(file));
    const std::uint64_t cells = reader.header().cells();
    WorldContents contents{reader.header().width, std::vector<std::uint8_t>(cells), std::vector<float>(cells)};
    for (const auto& [first, count] : {std::pair(cells / 3, cells - cells / 3), {0, cells / 3}}) {
        reader.read_flags(first, std::span(contents.flags).subspan(first, count));
        reader.read_temperatures(first, std::span(contents.temperatures).subspan(first, count));
    }
    return contents;
}

std::string written(const WorldContents& contents, world::Format format) {
    struct Memory final : Output {
        void write(std::uint64_t offset, std::span<const std::byte> part) override {
            require(offset + part.size() <= bytes.size(), "a world has the size that its writer says");
            std::ranges::copy(part, reinterpret_cast<std::byte*>(&bytes[offset]));
        }
        std::string bytes;
    } file;
    const world::Writer writer({contents.width, contents.flags.size() / contents.width, 0.1F}, format);
    file.bytes.resize(writer.file_size());
    writer.write_frame(file);
    writer.write_flags(file, 0, contents.flags);
    writer.write_temperatures(file, 0, contents.temperatures);
    return file.bytes;
}

void compare_with_strtof(std::string_view text, const WorldContents& contents) {
    std::istringstream stream{std::string(text.substr(text.find("HPCE")))};
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    const std::size_t cells = contents.flags.size();
    for (std::size_t cell = 0; cell < cells; ++cell)
        require(std::strtof(words.at(5 + cell).c_str(), nullptr) == static_cast<float>(contents.flags[cell]) &&
                    std::strtof(words.at(6 + cells + cell).c_str(), nullptr) == contents.temperatures[cell],
                "a text world holds the numbers that the C library finds");
}

void feed_world(std::string_view input) {
    const WorldContents contents = from_file_and_pipe(input, read_world);
    if (!input.substr(input.find("HPCE")).starts_with("HPCEHeatWorldV0Binary"))
        compare_with_strtof(input, contents);
    const auto through = [&](world::Format format) {
        return must_accept([&] { return read_world(InputFile(Sample(written(contents, format)).path())); });
    };
    require(through(world::Format::binary) == contents, "a binary world round-trips");
    const WorldContents rounded = through(world::Format::text);
    require(rounded.flags == contents.flags &&
                std::ranges::equal(rounded.temperatures, contents.temperatures,
                                   [](float a, float b) { return std::abs(a - b) <= 1e-8F; }),
            "a text world keeps eight decimals");
}

constexpr std::string_view checkpoint_identity = "rule = u(1)\ninitial state float (10, 10) 57bf23f54f26303c\n";

void feed_checkpoint(std::string_view input) {
    const auto parse = [](std::string_view bytes) {
        return stencil::parse_checkpoint_header(from_file_and_pipe(bytes, stencil::read_checkpoint_header),
                                                checkpoint_identity, "saved");
    };
    const stencil::CheckpointHeader header = parse(input);
    require(input.find('\n' + std::string(checkpoint_identity) + '\n') != input.npos, "another job is refused");
    require(must_accept([&] { return parse(header.text() + "\n\ndata"); }) == header, "a header round-trips");
}

void feed_trace(std::string_view input) {
    namespace trace = cli::trace;
    const trace::Timeline timeline = trace::read_timeline(Sample(input).path(), {-1e297, 1e297});
    for (const trace::Event& event : timeline.events)
        require(timeline.whole.start <= event.period.start && event.period.start <= event.period.end &&
                    event.period.end <= timeline.whole.end && event.name < timeline.names.size() &&
                    timeline.tracks.contains(event.track),
                "an event has a name, a track and a time within the whole");
    const std::string summary = trace::summarize(timeline);
    const std::string picture = trace::draw(timeline);
    require(summary.size() < 100'000 && picture.size() < 10'000 + 50 * input.size(), "reports keep in proportion");
    require(std::ranges::count(picture, '<') == std::ranges::count(picture, '>'), "names stay text in a picture");
    const auto invents = [&](const char* word) {
        return (summary + picture).find(word) != std::string::npos && input.find(word) == input.npos;
    };
    require(input.find('\\') != input.npos || !(invents("nan") || invents("inf")), "reports hold only finite numbers");
}

constexpr const char* trace_seed = R"({"traceEvents":[
{"ph":"M","name":"thread_name","pid":0,"tid":1,"args":{"name":"device 0, kernels","device":"device 0"}},
{"ph":"X","cat":"kernel","name":"a<b","pid":0,"tid":1,"ts":10,"dur":500.5,"args":{"estimated":true}},
{"ph":"X","cat":"upload","name":"write","pid":0,"tid":1,"ts":1,"dur":8,"args":{"bytes":4096}},
{"ph":"X","cat":"send","name":"send","pid":0,"tid":2,"ts":20,"dur":3,"args":{"peer":1,"message":"1f","bytes":8}},
{"ph":"X","cat":"receive","name":"receive","pid":1,"tid":2,"ts":5,"dur":30,"args":{"peer":0,"message":"1f"}}]})";

} // namespace

std::vector<Harness> file_harnesses() {
    const WorldContents small{3, {1, 0, 2, 0, 0, 0}, {1, 0.25F, 0, 0.5F, 0.123456789F, 1e-9F}};
    const std::string huge = "18446744073709551615";
    return {{"npy",
             feed_npy,
             {npy_seed(1, "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }   \n", 48),
              npy_seed(2, "{'shape': (2L, 1, 3, 2), 'descr': '>c8', 'fortran_order': True}\n", 200),
              npy_seed(3, R"({"descr": "|V3", "fortran_order": True, "shape": (0, 7,),            })", 30)},
             {"'descr':", "'shape':", "True", "'>i2'", "'<f16'", "'|b1'", "()", "[", "0,", "4294967296,", huge}},
            {"world",
             feed_world,
             {written(small, world::Format::text), written(small, world::Format::binary),
              "\xEF\xBB\xBFHPCEHeatWorldV0\r\n+1 2 1e-1\r\n-\r\n2.0\t0\r\n-\r\n.5 1e-50\r\nEnd"},
             {"Binary", " - ", "End", " 0.99999999 ", "e-46", "e39", "nan", "-0", "16777216", huge}},
            {"checkpoint",
             feed_checkpoint,
             {stencil::CheckpointHeader{400, 0x502e20e6b91eb6c7, std::string(checkpoint_identity)}.text() + "data"},
             {"\n\n", "step ", "checksum ", "-", huge}},
            {"trace",
             feed_trace,
             {trace_seed, R"([{"ph":"X","cat":"file","name":"read","ts":0,"dur":0,"args":{"bytes":1}},)"},
             {R"("download")", R"("device copy")", R"("host copy")", R"("compile")", "e300", "e-300", "-", "[", "{}",
              huge}}};
}

} // namespace clfleet::fuzz
