// The environment, and outside programs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet::inspect {

/// The environment variable's value, or `otherwise` if it is unset or empty.
std::string variable(const char* name, const std::string& otherwise = {});

/// A private temporary folder, and programs that work on its files. Throws Error.
class Workbench {
public:
    Workbench();
    Workbench(const Workbench&) = delete;
    Workbench& operator=(const Workbench&) = delete;
    ~Workbench();

    /// Absolute, so that no program takes it for an option.
    [[nodiscard]] std::string path(std::string_view name) const { return folder_ / name; }
    /// Returns the file's path.
    [[nodiscard]] std::string write(std::string_view name, std::string_view bytes) const;

    struct Printed {
        std::string out;
        std::string err;
    };
    /// Runs the program `words[0]`, from the PATH unless it has a '/', without a shell. Throws Error, with what the
    /// program said, unless it exits with 0.
    [[nodiscard]] Printed run(std::vector<std::string> words) const;

private:
    std::filesystem::path folder_;
};

} // namespace clfleet::inspect
