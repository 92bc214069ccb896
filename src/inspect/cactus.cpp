#include "inspect/cactus.hpp"

#include "device/words.hpp"
#include "inspect/tools.hpp"

#include <clfleet/error.hpp>
#include <clfleet/inspect.hpp>

#include <fmt/core.h>

#include <iterator>
#include <sstream>

namespace clfleet {
namespace inspect {
namespace {

namespace fs = std::filesystem;

struct Installation {
    std::string prefix;
    std::string include_folders;
    std::string library_folders;
    std::string libraries = "OpenCL";
};

Installation usual_layout(const fs::path& prefix) {
    return {prefix, prefix / "include", prefix / "lib"};
}

std::optional<Installation> look_in(const fs::path& prefix) {
    const bool verbose = device::normalized(variable("VERBOSE")) == "yes";
    for (const std::string suffix : {"a", "dll", "dll.a", "dylib", "so", "so.1"}) {
        for (const char* folder : {"lib64", "lib/" CLFLEET_LIBRARY_ARCHITECTURE, "lib"}) {
            const fs::path file = prefix / folder / ("libOpenCL." + suffix);
            std::error_code error;
            const bool exists = fs::exists(file, error);
            if (verbose)
                fmt::print(stderr, "clfleet: {} {}\n", exists ? "found" : "there is no", file.string());
            // -lOpenCL does not find the versioned name, but -l:NAME does.
            if (exists)
                return Installation{prefix, prefix / "include", file.parent_path(),
                                    suffix == "so.1" ? ":libOpenCL.so.1" : "OpenCL"};
        }
    }
    return std::nullopt;
}

Installation search(const std::vector<fs::path>& prefixes) {
    constexpr const char* framework = "/System/Library/Frameworks/OpenCL.framework";
    if (std::error_code error; fs::exists(framework, error))
        return {framework, "", "", "-Wl,-framework -Wl,OpenCL"};
    std::string searched;
    for (const fs::path& prefix : prefixes) {
        if (const std::optional<Installation> found = look_in(prefix))
            return *found;
        searched += (searched.empty() ? "" : ", ") + prefix.string();
    }
    throw Error(fmt::format("found no OpenCL library under {}. Install one, or set OPENCL_DIR.", searched));
}

std::vector<std::string> words_of(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

/// The folders that one of Cactus's filters leaves; outside Cactus, all.
std::string without_system_folders(const std::string& folders, const char* filter) {
    const fs::path cactus = variable("CCTK_HOME");
    if (cactus.empty())
        return folders;
    std::vector<std::string> command = words_of(folders);
    command.insert(command.begin(), cactus / "lib/sbin" / filter);
    std::string kept;
    for (const std::string& folder : words_of(Workbench().run(command).out))
        kept += (kept.empty() ? "" : " ") + folder;
    return kept;
}

} // namespace

std::string cactus_configuration(const std::vector<fs::path>& prefixes) {
    const std::string given = variable("OPENCL_DIR");
    const Installation found = given.empty() ? search(prefixes) : look_in(given).value_or(usual_layout(given));
    const char* message = "BEGIN MESSAGE\nOPENCL_DIR is not set, so clfleet searched for OpenCL.\nEND MESSAGE\n";
    return fmt::format("{}BEGIN MAKE_DEFINITION\n"
                       "OPENCL_DIR      = {}\n"
                       "OPENCL_INC_DIRS = {}\n"
                       "OPENCL_LIB_DIRS = {}\n"
                       "OPENCL_LIBS     = {}\n"
                       "END MAKE_DEFINITION\n"
                       "INCLUDE_DIRECTORY $(OPENCL_INC_DIRS)\n"
                       "LIBRARY_DIRECTORY $(OPENCL_LIB_DIRS)\n"
                       "LIBRARY           $(OPENCL_LIBS)\n",
                       given.empty() ? message : "", found.prefix,
                       without_system_folders(variable("OPENCL_INC_DIRS", found.include_folders), "strip-incdirs.sh"),
                       without_system_folders(variable("OPENCL_LIB_DIRS", found.library_folders), "strip-libdirs.sh"),
                       variable("OPENCL_LIBS", found.libraries));
}

} // namespace inspect

std::string cactus_configuration() {
    return inspect::cactus_configuration({"/usr", "/usr/local", "/usr/local/packages", "/usr/local/apps", "/opt/local",
                                          "/opt/homebrew", inspect::variable("HOME", "/"), "c:/packages"});
}

} // namespace clfleet
