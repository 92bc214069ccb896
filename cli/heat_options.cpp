#include "heat_options.hpp"

#include "command.hpp"

#include <unistd.h>

namespace clfleet::cli {
namespace {

const Registration<void> heat_group{"heat", "Make, step and draw heat worlds"};

} // namespace

void WorldInput::declare(Options& options) {
    options.value("-i,--input", "FILE", path, "The world to read, text or binary (default: standard input)");
}

void WorldInput::check() const {
    if (path == "-" && ::isatty(STDIN_FILENO) != 0)
        throw UsageError("no world to read: pipe one in, or give -i FILE");
}

void WorldOutput::declare(Options& options) {
    options.positional("BINARY", binary_number, "1 is the same as --binary");
    options.flag("--binary", binary, "Write the binary format, which keeps every bit, instead of text");
    options.value("-o,--output", "FILE", path, "Where to write the world (default: standard output)");
}

world::Format WorldOutput::format() const {
    return binary || binary_number != 0 ? world::Format::binary : world::Format::text;
}

} // namespace clfleet::cli
