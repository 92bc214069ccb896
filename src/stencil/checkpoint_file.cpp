#include "stencil/checkpoint_file.hpp"

#include "io/output_file.hpp"
#include "runtime/fleet_files.hpp"
#include "stencil/checkpoint_header.hpp"

#include <clfleet/error.hpp>
#include <clfleet/files.hpp>

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

namespace clfleet::stencil {
namespace {

static_assert(std::endian::native == std::endian::little, "checkpoints hold elements as they are in memory");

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
    const auto open = [&](InputFile opened) { return read_checkpoint_header(file.emplace(std::move(opened))); };
    const FleetInput input(fleet_, path_, open, Unshared::send);

    const CheckpointHeader stored = parse_checkpoint_header(input.header(), identity_, path_);
    if (stored.step > static_cast<std::uint64_t>(most_steps))
        refuse_checkpoint(path_, fmt::format("it is at step {}, beyond the {} asked for", stored.step, most_steps));
    const auto step = static_cast<Index>(stored.step);
    fleet_.together([&] {
        const std::uint64_t size = input.header().size() + state_size(step);
        if (file && file->length_up_to(size) < size)
            refuse_checkpoint(path_, "it is truncated");
    });

    Checksum checksum;
    std::uint64_t start = 0;
    for (AnyArray& array : std::span(state_).first(step > 0 ? state_.size() : 0)) {
        const std::size_t size = array.type().size;
        input.fill(array, [&](Index first, std::span<std::byte> bytes) {
            file->read(input.header().size() + start + first * size, bytes);
            checksum.add(start + first * size, bytes, size);
        });
        start += array.size() * size;
    }
    if (checksum.of_all_ranks(fleet_) + stored.step != stored.checksum)
        refuse_checkpoint(path_, "it is damaged: its checksum does not match");
    if (fleet_.rank() == 0)
        io::remove_leftovers(path_);
    return step;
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
    return CheckpointHeader{static_cast<std::uint64_t>(step), checksum, identity_}.text();
}

std::uint64_t CheckpointFile::state_size(Index step) const {
    std::uint64_t size = 0;
    for (const AnyArray& array : state_)
        size += array.size() * array.type().size;
    return step > 0 ? size : 0;
}

} // namespace clfleet::stencil
