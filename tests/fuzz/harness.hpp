// A harness feeds any bytes to one parser, and checks what must hold whatever they are.
#pragma once

#include <clfleet/error.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::fuzz {

struct Harness {
    std::string name;
    /// Throws Error if the parser refuses the input, and std::logic_error if a property fails.
    void (*feed)(std::string_view input);
    /// Inputs that the parser accepts.
    std::vector<std::string> seeds;
    /// Worth inserting anywhere.
    std::vector<std::string> words;
};

/// For .npy files, heat worlds, checkpoints and traces.
std::vector<Harness> file_harnesses();
/// For kernels, stencil rules and the arguments of `clfleet run`.
std::vector<Harness> language_harnesses();
const std::vector<Harness>& harnesses();
/// Throws std::logic_error if there is none.
const Harness& harness_named(std::string_view name);

/// The parser's complaint, which is empty if it accepts the input. Throws whatever is no Error, and std::logic_error
/// for a message that would flood or garble a terminal.
std::string verdict(const Harness& harness, std::string_view input);

/// Throws std::logic_error unless the property holds.
void require(bool holds, const char* property);

/// What `parse` returns. An Error is a failed property here: the input is known to be good.
auto must_accept(const auto& parse) {
    try {
        return parse();
    } catch (const Error& error) {
        throw std::logic_error(std::string("good input is refused: ") + error.what());
    }
}

/// A nameless file that holds `bytes`.
class Sample {
public:
    /// If `piped`, InputFile takes it for a pipe, and it can be opened only once.
    explicit Sample(std::string_view bytes, bool piped = false);
    Sample(const Sample&) = delete;
    Sample& operator=(const Sample&) = delete;
    ~Sample();

    [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(descriptor_); }

private:
    int descriptor_;
};

} // namespace clfleet::fuzz
