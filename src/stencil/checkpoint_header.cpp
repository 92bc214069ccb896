#include "stencil/checkpoint_header.hpp"

#include "io/descriptor.hpp"
#include "io/text.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace clfleet::stencil {
namespace {

constexpr std::string_view checkpoint_magic = "clfleet checkpoint ";
constexpr std::uint64_t format_version = 1;
constexpr std::size_t longest_header = std::size_t{1} << 20;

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

/// What a difference in hashes means.
std::string_view hint_for(std::string_view line) {
    if (line.starts_with("initial state ") || line.starts_with("input "))
        return " (resuming needs the very input that the job began with)";
    return line.starts_with("rule = ") ? " (any edit of the rule counts)" : "";
}

void require_same_job(std::string_view stored_lines, std::string_view wanted_lines, const std::filesystem::path& path) {
    constexpr std::size_t longest_line = 403;
    while (!stored_lines.empty() || !wanted_lines.empty()) {
        const std::string_view stored = take_line(stored_lines);
        const std::string_view wanted = take_line(wanted_lines);
        if (stored != wanted)
            refuse_checkpoint(path, fmt::format(R"(it belongs to another job, with "{}" where this one has "{}"{})",
                                                io::printable(stored, longest_line), wanted, hint_for(wanted)));
    }
}

} // namespace

std::string CheckpointHeader::text() const {
    constexpr std::size_t room_for_numbers = 100;
    if (identity.size() > longest_header - room_for_numbers)
        throw Error("a checkpoint has room for 1 MiB of settings. Join some, since a long value is stored as a hash.");
    return fmt::format("{}{}\nstep {}\nchecksum {:016x}\n{}\n", checkpoint_magic, format_version, step, checksum,
                       identity);
}

std::string read_checkpoint_header(const InputFile& file) {
    std::string text(file.length_up_to(longest_header), '\0');
    file.read(0, std::as_writable_bytes(std::span(text)));
    const std::size_t end = text.find("\n\n");
    return end == std::string::npos ? text : text.substr(0, end + 2);
}

CheckpointHeader parse_checkpoint_header(std::string_view text, std::string_view identity,
                                         const std::filesystem::path& path) {
    const bool whole = text.ends_with("\n\n");
    const auto version = take_number(text, checkpoint_magic, 10);
    if (!version)
        refuse_checkpoint(path, "it is not a checkpoint");
    if (*version != format_version)
        refuse_checkpoint(
            path, fmt::format("its format is version {}, and this release reads version {}", *version, format_version));
    const auto step = take_number(text, "step ", 10);
    const auto checksum = take_number(text, "checksum ", 16);
    if (!step || !checksum || !whole)
        refuse_checkpoint(path, "its header is damaged");
    require_same_job(text, identity, path);
    return {*step, *checksum, std::string(identity)};
}

void refuse_checkpoint(const std::filesystem::path& path, std::string_view reason) {
    throw Error(fmt::format("cannot resume from {}: {}. To start afresh, remove it or name another folder.",
                            io::quote(path), reason));
}

} // namespace clfleet::stencil
