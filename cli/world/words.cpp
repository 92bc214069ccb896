#include "words.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace clfleet::world {
namespace {

constexpr std::size_t block_size = std::size_t{64} << 10;

[[noreturn]] void refuse_long_run(const InputFile& file, std::uint64_t offset) {
    refuse(file, fmt::format("before byte {} it has a word or a gap longer than the limit of 64 KiB", offset));
}

bool starts_word(char before, char here) {
    return is_space(before) && !is_space(here);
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
    std::vector<char> block(1 + block_size, ' '); // byte 0 is the last of the block before
    std::uint64_t last_word_seen = offset;
    while (words_ < wanted) {
        const std::size_t count = file.read_some(offset, std::as_writable_bytes(std::span(block).subspan(1)));
        if (count == 0)
            break;
        const char* bytes = block.data();
        unsigned starts = 0;
        for (std::size_t i = 0; i < count; ++i)
            starts += static_cast<unsigned>(is_space(bytes[i])) & static_cast<unsigned>(!is_space(bytes[i + 1]));
        if (starts > 0) {
            const char* before_first = std::adjacent_find(bytes, bytes + count + 1, starts_word);
            marks_.push_back({words_, offset + static_cast<std::uint64_t>(before_first - bytes)});
            last_word_seen = offset + count;
        }
        words_ += starts;
        offset += count;
        block.front() = block[count];
        if (offset - last_word_seen > 2 * block_size)
            refuse_long_run(file, offset);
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
