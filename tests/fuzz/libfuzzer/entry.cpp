// libFuzzer's way into the harness that CLFLEET_FUZZ_HARNESS names. Without that, it lists the harnesses.
#include "../harness.hpp"

#include "trace/trace.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <fstream>

namespace {

const clfleet::fuzz::Harness* chosen = nullptr;

/// Into the working directory, where `run` looks for them.
void write_seeds_and_dictionary() {
    std::filesystem::create_directories("corpus");
    for (int number = 0; const std::string& seed : chosen->seeds)
        std::ofstream(fmt::format("corpus/seed{}", number++), std::ios::binary) << seed;
    std::ofstream dictionary("dictionary");
    for (const std::string& word : chosen->words)
        dictionary << fmt::format("\"\\x{:02x}\"\n", fmt::join(word, "\\x"));
}

} // namespace

// Tracing is never on here, and the real one would bring in OpenCL.
void clfleet::trace::Span::record() const {}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const char* name = std::getenv("CLFLEET_FUZZ_HARNESS");
    if (name == nullptr) {
        for (const auto& harness : clfleet::fuzz::harnesses())
            fmt::print("{}\n", harness.name);
        std::exit(0);
    }
    chosen = &clfleet::fuzz::harness_named(name);
    write_seeds_and_dictionary();
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    clfleet::fuzz::verdict(*chosen, {reinterpret_cast<const char*>(bytes), size});
    return 0;
}
