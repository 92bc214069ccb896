#include "command.hpp"

#include <clfleet/inspect.hpp>

#include <fmt/core.h>

#include <fstream>

namespace clfleet::cli {
namespace {

namespace fs = std::filesystem;

/// With a backslash before what a shell would act on, as pkg-config writes paths.
std::string escaped(const std::string& path) {
    std::string text;
    for (const char letter : path) {
        if (std::string_view(" \t\"'\\$`&|;<>()*?[]{}#!").find(letter) != std::string_view::npos)
            text += '\\';
        text += letter;
    }
    return text;
}

/// A field of the pkg-config file that lies beside this program, in the build tree and wherever it is installed.
std::string flags(const std::string& field) {
    const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    const fs::path file = prefix / CLFLEET_LIB / "pkgconfig/clfleet.pc";
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with(field))
            continue;
        constexpr std::string_view mark = "${prefix}";
        const std::string path = escaped(prefix);
        for (std::size_t at = line.find(mark); at != std::string::npos; at = line.find(mark, at + path.size()))
            line.replace(at, mark.size(), path);
        return line.substr(field.size());
    }
    throw Error(
        fmt::format("cannot read the flags in '{}'. Install clfleet whole, and move it only whole.", file.string()));
}

class Config final : public LocalCommand {
public:
    void declare(Options& options) override {
        options.flag("--cflags", cflags_, "The compiler's flags for clfleet.hpp, distributedCL.h and clew.h");
        options.flag("--libs", libs_, "The linker's flags");
        options.flag("--cactus", cactus_, "The configuration of Cactus's OpenCL thorn");
    }

    void check() override {
        if (cactus_ == (cflags_ || libs_))
            throw UsageError("config takes --cflags, --libs or both, or else --cactus");
    }

    void run() override {
        if (!cactus_)
            return print(fmt::format("{}{}{}\n", cflags_ ? flags("Cflags: ") : "", cflags_ && libs_ ? " " : "",
                                     libs_ ? flags("Libs: ") : ""));
        try {
            print(cactus_configuration());
        } catch (const Error& error) {
            print(fmt::format("BEGIN ERROR\n{}\nEND ERROR\n", error.what()));
            throw;
        }
    }

private:
    bool cflags_ = false;
    bool libs_ = false;
    bool cactus_ = false;
};

const Registration<Config> config_command{"config", "Print the flags for building against clfleet"};

} // namespace
} // namespace clfleet::cli
