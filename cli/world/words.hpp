// The words of a file: whatever stands between white space.
#pragma once

#include <clfleet/files.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::world {

[[nodiscard]] constexpr bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/// Throws "cannot read FILE as a heat world: REASON".
[[noreturn]] void refuse(const InputFile& file, std::string_view reason);

/// `word` as a message can show it: quoted, short and printable.
[[nodiscard]] std::string show(std::string_view word);

/// Reads words in order. A view lasts until the next call. Refuses a word or a gap of more than 64 KiB.
class Scanner {
public:
    Scanner(const InputFile& file, std::uint64_t offset);

    /// Skips white space and returns the bytes at hand: at least one, unless the file has ended.
    [[nodiscard]] std::string_view ahead() {
        while (!rest_.empty() && is_space(rest_.front()))
            rest_.remove_prefix(1);
        return rest_.empty() ? read_past_space() : rest_;
    }

    void skip(std::size_t count) { rest_.remove_prefix(count); }

    /// The next word, which is empty at the end of the file.
    std::string_view next();

    [[nodiscard]] std::uint64_t offset() const { return read_up_to_ - rest_.size(); }

private:
    std::string_view read_past_space();
    bool read_more();

    const InputFile* file_;
    std::vector<char> buffer_;
    std::string_view rest_;
    std::uint64_t read_up_to_;
};

/// Finds the n-th word without parsing those before it, so that threads and ranks each parse only their own cells.
class TextIndex {
public:
    /// Counts words from `offset`, which is not inside one, until there are `wanted` or the file ends.
    TextIndex(const InputFile& file, std::uint64_t offset, std::uint64_t wanted);

    [[nodiscard]] std::uint64_t words() const { return words_; }

    /// A scanner whose next word is number `word`, counted from 0.
    [[nodiscard]] Scanner seek(std::uint64_t word) const;

private:
    struct Mark {
        std::uint64_t word;
        std::uint64_t offset;
    };

    const InputFile* file_;
    std::vector<Mark> marks_;
    std::uint64_t words_ = 0;
};

} // namespace clfleet::world
