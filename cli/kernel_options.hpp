// Options of the commands that take a .cl file.
#pragma once

#include "options.hpp"

#include <clfleet/kernel.hpp>

namespace clfleet::cli {

/// -D and -I.
class CompilerOptions {
public:
    void declare(Options& options);
    /// For the OpenCL compiler. Throws UsageError for a value that would not reach it as one word.
    [[nodiscard]] std::string text() const;

private:
    std::vector<std::string> definitions_;
    std::vector<std::string> folders_;
};

/// "X[,Y[,Z]]". Throws UsageError, naming `option`, unless those are positive numbers.
[[nodiscard]] Range parse_range(const std::string& text, std::string_view option);

} // namespace clfleet::cli
