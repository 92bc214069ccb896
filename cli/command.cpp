#include "command.hpp"

#include <clfleet/files.hpp>
#include <clfleet/fleet.hpp>

#include <cstdio>

namespace clfleet::cli {

std::vector<CommandEntry>& commands() {
    static std::vector<CommandEntry> registered;
    return registered;
}

void write_text(const std::string& file, std::string_view text) {
    write_file(file, text.size(), [&](Output& output) { output.write(0, std::as_bytes(std::span(text))); });
}

void print(std::string_view text) {
    write_text("-", text);
}

bool speaks(const Fleet& fleet) {
    return fleet.rank() == 0 && !Settings::from_environment().quiet;
}

void tell(const Fleet& fleet, const std::string& line) {
    if (speaks(fleet))
        std::fprintf(stderr, "%s\n", line.c_str());
}

} // namespace clfleet::cli
