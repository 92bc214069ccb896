#include "words.hpp"

#include "in_order.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <optional>

namespace clfleet::world {
namespace {

constexpr std::size_t block_size = std::size_t{64} << 10;

[[noreturn]] void refuse_long_run(const InputFile& file, std::uint64_t offset) {
    refuse(file, fmt::format("before byte {} it has a word or a gap longer than the limit of 64 KiB", offset));
}

bool starts_word(char before, char here) {
    return is_space(before) && !is_space(here);
}

/// Part of a file, and the words that start in it.
struct CountedBlock {
    std::uint64_t end = 0;
    std::uint64_t words = 0;
    std::uint64_t first_word_at = 0;
};

/// The blocks from `offset` to `end`, or to the end of the file. With no `end`, one block of what is at hand.
std::vector<CountedBlock> count_words(const InputFile& file, std::uint64_t offset, std::optional<std::uint64_t> end) {
    std::vector<CountedBlock> blocks;
    std::vector<char> buffer(1 + block_size); // byte 0 is the last of the block before
    const auto room = std::as_writable_bytes(std::span(buffer));
    (void)file.read_some(offset - 1, room.first(1));
    do {
        const std::size_t wanted = end ? std::min<std::uint64_t>(*end - offset, block_size) : block_size;
        const std::size_t count = file.read_some(offset, room.subspan(1, wanted));
        if (count == 0)
            break;
        const char* bytes = buffer.data();
        unsigned starts = 0;
        for (std::size_t i = 0; i < count; ++i)
            starts += static_cast<unsigned>(is_space(bytes[i])) & static_cast<unsigned>(!is_space(bytes[i + 1]));
        const char* before_first = std::adjacent_find(bytes, bytes + count + 1, starts_word);
        blocks.push_back({offset + count, starts, offset + static_cast<std::uint64_t>(before_first - bytes)});
        offset += count;
        buffer.front() = buffer[count];
    } while (end && offset < *end);
    return blocks;
}

} // namespace

void refuse(const InputFile& file, std::string_view reason) {
    throw Error(fmt::format("cannot read {} as a heat world: {}", file.name(), reason));
}

std::string show(std::string_view word) {
    constexpr std::size_t longest = 24;
    if (word.empty())
        return "nothing";
    std::string start(word.substr(0, longest));
    std::ranges::replace_if(
        start, [](char c) { return c < ' ' || c > '~'; }, '?');
    return fmt::format("'{}{}'", start, word.size() > longest ? "..." : "");
}

Scanner::Scanner(const InputFile& file, std::uint64_t offset)
    : file_(&file), buffer_(block_size), read_up_to_(offset) {}

std::string_view Scanner::next() {
    std::size_t length = ahead().empty() ? 0 : 1;
    while ((length < rest_.size() || read_more()) && !is_space(rest_[length]))
        ++length;
    const std::string_view word = rest_.substr(0, length);
    skip(length);
    return word;
}

std::string_view Scanner::read_past_space() {
    const std::uint64_t start = read_up_to_;
    while (rest_.empty() && read_more()) {
        skip(static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_space) - rest_.begin()));
        if (offset() - start > block_size)
            refuse_long_run(*file_, offset());
    }
    return rest_;
}

bool Scanner::read_more() {
    const std::size_t kept = rest_.size();
    if (kept == buffer_.size())
        refuse_long_run(*file_, read_up_to_);
    if (kept > 0)
        std::memmove(buffer_.data(), rest_.data(), kept);
    const std::size_t count = file_->read_some(read_up_to_, std::as_writable_bytes(std::span(buffer_).subspan(kept)));
    read_up_to_ += count;
    rest_ = {buffer_.data(), kept + count};
    return count > 0;
}

TextIndex::TextIndex(const InputFile& file, std::uint64_t offset, std::uint64_t wanted)
    : file_(&file), marks_{{0, offset}} {
    constexpr std::uint64_t stretch = 16 * block_size;
    constexpr std::uint64_t most_stretches = 64;
    std::uint64_t last_word_seen = offset;
    const auto add = [&](const std::vector<CountedBlock>& blocks) {
        for (const CountedBlock& block : blocks) {
            offset = block.end;
            if (block.words > 0) {
                marks_.push_back({words_, block.first_word_at});
                last_word_seen = offset;
            }
            words_ += block.words;
            if (offset - last_word_seen > 2 * block_size)
                refuse_long_run(file, offset);
        }
    };
    for (std::uint64_t before = 0; words_ < wanted && offset != before;) {
        before = offset;
        // A word and its gap take two bytes or more, so this waits for nothing that a pipe may never send.
        const std::uint64_t stretches = std::min(2 * (wanted - words_ - 1) / stretch, most_stretches);
        const auto count_stretch = [&file, start = offset](std::uint64_t number) {
            return count_words(file, start + number * stretch, start + (number + 1) * stretch);
        };
        if (stretches == 0)
            add(count_words(file, offset, std::nullopt));
        else
            make_in_order(stretches, count_stretch, add);
    }
}

Scanner TextIndex::seek(std::uint64_t word) const {
    const Mark mark = *std::prev(std::ranges::upper_bound(marks_, word, {}, &Mark::word));
    Scanner scanner(*file_, mark.offset);
    for (std::uint64_t skipped = mark.word; skipped < word; ++skipped)
        scanner.next();
    return scanner;
}

} // namespace clfleet::world
