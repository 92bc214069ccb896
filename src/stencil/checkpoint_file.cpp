#include "stencil/checkpoint_file.hpp"

#include "io/descriptor.hpp"
#include "io/output_file.hpp"
#include "runtime/fleet_files.hpp"

#include <clfleet/error.hpp>
#include <clfleet/files.hpp>

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <charconv>
#include <numeric>

namespace clfleet::stencil {
namespace {

static_assert(std::endian::native == std::endian::little, "checkpoints hold elements as they are in memory");

constexpr std::string_view magic = "clfleet checkpoint ";
constexpr std::uint64_t format_version = 1;
constexpr std::size_t longest_header = std::size_t{1} << 20;

/// A sum of hashes of elements, each seeded by its offset, so that neither the split nor the order matters.
class Checksum {
public:
    /// Any thread may call it.
    void add(std::uint64_t offset, std::span<const std::byte> elements, std::size_t element_size) {
        const auto sum_of = [&](std::size_t size) {
            constexpr std::uint64_t spread = 0x9E3779B97F4A7C15;
            std::uint64_t sum = 0;
            for (std::size_t at = 0; at < elements.size(); at += size)
                sum += XXH3_64bits_withSeed(&elements[at], size, (offset + at) * spread);
            return sum;
        };
        // A constant size makes the hash a few instructions.
        sum_ += element_size == 1 ? sum_of(1) : element_size == 4 ? sum_of(4) : sum_of(element_size);
    }

    /// Collective.
    [[nodiscard]] std::uint64_t of_all_ranks(const Fleet& fleet) const {
        const std::vector<std::uint64_t> sums = fleet.state()->allgather(sum_.load());
        return std::reduce(sums.begin(), sums.end());
    }

private:
    std::atomic<std::uint64_t> sum_ = 0;
};

std::string array_line(const Fleet& fleet, std::string_view role, const AnyArray& array) {
    const std::size_t size = array.type().size;
    Checksum checksum;
    array.read_local([&](Index first, std::span<const std::byte> bytes) { checksum.add(first * size, bytes, size); });
    return fmt::format("{} {} {} {:016x}\n", role, array.type().name(), array.shape().text(),
                       checksum.of_all_ranks(fleet));
}

/// `text` itself if it fits on a line, and otherwise its hash.
std::string on_one_line(std::string_view text) {
    const bool plain = text.size() <= 200 && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
    return plain ? std::string(text) : fmt::format("#{:016x}", XXH3_64bits(text.data(), text.size()));
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

std::optional<std::uint64_t> take_number(std::string_view& text, std::string_view label, int base) {
    const std::string_view line = take_line(text);
    if (!line.starts_with(label))
        return std::nullopt;
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(line.data() + label.size(), line.data() + line.size(), value, base);
    return error == std::errc{} && end == line.data() + line.size() ? std::optional(value) : std::nullopt;
}

/// Up to and including the first empty line.
std::string read_header(const InputFile& file) {
    std::string text(file.length_up_to(longest_header), '\0');
    file.read(0, std::as_writable_bytes(std::span(text)));
    const std::size_t end = text.find("\n\n");
    return end == std::string::npos ? text : text.substr(0, end + 2);
}

} // namespace

CheckpointFile::CheckpointFile(const Fleet& fleet, const std::filesystem::path& folder, const SteppedJob& job)
    : fleet_(fleet), path_(folder / "clfleet.checkpoint"), state_(job.state) {
    for (const auto& [name, value] : job.settings)
        identity_ += fmt::format("{} = {}\n", on_one_line(name), on_one_line(value));
    for (const AnyArray& array : job.inputs)
        identity_ += array_line(fleet, "input", array);
    for (const AnyArray& array : job.state)
        identity_ += array_line(fleet, "initial state", array);
}

std::optional<Index> CheckpointFile::restore(Index most_steps) {
    std::error_code missing;
    if (fleet_.broadcast(std::filesystem::exists(path_, missing) ? "found" : "").empty())
        return std::nullopt;
    std::optional<InputFile> file;
    const FleetInput input(
        fleet_, path_, [&](InputFile opened) { return read_header(file.emplace(std::move(opened))); }, Unshared::send);

    std::string_view text = input.header();
    const auto version = take_number(text, magic, 10);
    if (!version)
        refuse("it is not a checkpoint");
    if (*version != format_version)
        refuse(fmt::format("its format is version {}, and this release reads version {}", *version, format_version));
    const auto step = take_number(text, "step ", 10);
    const auto stored_checksum = take_number(text, "checksum ", 16);
    if (!step || !stored_checksum || !input.header().ends_with("\n\n"))
        refuse("its header is damaged");
    require_same_job(text);
    if (*step > static_cast<std::uint64_t>(most_steps))
        refuse(fmt::format("it is at step {}, beyond the {} asked for", *step, most_steps));

    Checksum checksum;
    std::uint64_t start = 0;
    for (AnyArray& array : std::span(state_).first(*step > 0 ? state_.size() : 0)) {
        const std::size_t size = array.type().size;
        input.fill(array, [&](Index first, std::span<std::byte> bytes) {
            file->read(input.header().size() + start + first * size, bytes);
            checksum.add(start + first * size, bytes, size);
        });
        start += array.size() * size;
    }
    if (checksum.of_all_ranks(fleet_) + *step != *stored_checksum)
        refuse("it is damaged: its checksum does not match");
    if (fleet_.rank() == 0)
        io::remove_leftovers(path_);
    return static_cast<Index>(*step);
}

void CheckpointFile::save(Index step) const {
    runtime::make_folder(*fleet_.state(), path_.parent_path(), "checkpoint");
    const std::size_t header_size = header(step, 0).size();
    const auto fill = [&](Output& output) {
        Checksum checksum;
        std::uint64_t start = 0;
        for (const AnyArray& array : std::span(state_).first(step > 0 ? state_.size() : 0)) {
            const std::size_t size = array.type().size;
            array.read_local([&](Index first, std::span<const std::byte> bytes) {
                output.write(header_size + start + first * size, bytes);
                checksum.add(start + first * size, bytes, size);
            });
            start += array.size() * size;
        }
        const std::string text = header(step, checksum.of_all_ranks(fleet_) + step);
        fleet_.together([&] {
            if (fleet_.rank() == 0)
                output.write(0, std::as_bytes(std::span(text)));
        });
    };
    write_file(fleet_, path_, header_size + state_size(step), fill, Sync::always);
}

void CheckpointFile::withdraw() const {
    std::error_code ignored;
    if (fleet_.rank() == 0)
        std::filesystem::remove(path_, ignored);
}

std::string CheckpointFile::header(Index step, std::uint64_t checksum) const {
    return fmt::format("{}{}\nstep {}\nchecksum {:016x}\n{}\n", magic, format_version, step, checksum, identity_);
}

std::uint64_t CheckpointFile::state_size(Index step) const {
    std::uint64_t size = 0;
    for (const AnyArray& array : state_)
        size += array.size() * array.type().size;
    return step > 0 ? size : 0;
}

void CheckpointFile::require_same_job(std::string_view stored_identity) const {
    for (std::string_view identity = identity_; !identity.empty() || !stored_identity.empty();) {
        const std::string_view stored = take_line(stored_identity);
        const std::string_view wanted = take_line(identity);
        if (stored != wanted)
            refuse(fmt::format("it belongs to another job, with \"{}\" where this one has \"{}\"", stored, wanted));
    }
}

void CheckpointFile::refuse(std::string_view reason) const {
    throw Error(fmt::format("cannot resume from {}: {}. To start afresh, remove it or name another folder.",
                            io::quote(path_), reason));
}

} // namespace clfleet::stencil
