#include "harness.hpp"

#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

namespace clfleet::fuzz {

const std::vector<Harness>& harnesses() {
    static const std::vector<Harness> every = [] {
        std::vector<Harness> found = file_harnesses();
        std::ranges::move(language_harnesses(), std::back_inserter(found));
        return found;
    }();
    return every;
}

const Harness& harness_named(std::string_view name) {
    const auto found = std::ranges::find(harnesses(), name, &Harness::name);
    require(found != harnesses().end(), "a harness has that name");
    return *found;
}

std::string verdict(const Harness& harness, std::string_view input) {
    try {
        harness.feed(input);
        return {};
    } catch (const Error& error) {
        const std::string_view message = error.what();
        // Arguments are the user's own typing, and are repeated as they are.
        if (harness.name != "arguments") {
            require(!message.empty() && message.size() < 1000, "a message is short");
            require(
                std::ranges::all_of(message, [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; }),
                "a message is printable");
        }
        return std::string(message);
    }
}

void require(bool holds, const char* property) {
    if (!holds)
        throw std::logic_error(std::string("it is not true that ") + property);
}

Sample::Sample(std::string_view bytes, bool piped) : descriptor_(::memfd_create("sample", 0)) {
    // A file that is partly consumed is read like a pipe.
    const int consumed = piped ? 1 : 0;
    require(::pwrite(descriptor_, bytes.data(), bytes.size(), consumed) == std::ssize(bytes) &&
                ::lseek(descriptor_, consumed, SEEK_SET) == consumed,
            "a sample can be written");
}

Sample::~Sample() {
    ::close(descriptor_);
}

} // namespace clfleet::fuzz
