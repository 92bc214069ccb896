#include "launcher.hpp"

#include "handover.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

namespace clfleet::cli {
namespace {

constexpr std::string_view relaunch_mark = "--relaunched";

/// Goes before each of the user's arguments, lest the launcher take one (":", "--mca") for its own.
constexpr char shield = '+';

/// Variables, because each launcher ignores the others' where it would refuse their options. The user's own win.
constexpr std::array<std::pair<const char*, const char*>, 11> launcher_settings{{
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
    {"OMPI_MCA_hwloc_base_binding_policy", "none"}, // binding would confine a CPU device to one core
    {"PRTE_MCA_hwloc_default_binding_policy", "none"},
    {"OMPI_MCA_orte_execute_quiet", "1"},
    {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
    {"OMPI_MCA_pml", "ob1"}, // one host needs no search for a network
    {"HYDRA_LAUNCHER", "fork"},
    {"HWLOC_COMPONENTS", "-opencl"}, // hwloc's probe can hide OpenCL drivers from the ranks
}};

} // namespace

std::optional<int> launcher_rank() {
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
        if (const char* value = std::getenv(name))
            return std::atoi(value);
    return std::nullopt;
}

void relaunch(unsigned ranks, const std::vector<std::string>& arguments) {
    for (const auto& [name, value] : launcher_settings)
        ::setenv(name, value, 0);
    std::vector<std::string> words{CLFLEET_MPIEXEC,
                                   "-n",
                                   std::to_string(ranks),
                                   "-host",
                                   "localhost",
                                   std::filesystem::read_symlink("/proc/self/exe"),
                                   std::string(relaunch_mark),
                                   offer_open_files(ranks)};
    for (const std::string& argument : arguments)
        words.push_back(shield + argument);
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

    // The launcher must neither consume the input nor mix its remarks into the output.
    ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    ::execv(pointers.front(), pointers.data());
    throw Error(
        fmt::format("cannot start the MPI launcher {}: {}. Start the ranks with your own: mpirun -n {} clfleet ...",
                    CLFLEET_MPIEXEC, std::generic_category().message(errno), ranks));
}

bool resume_after_relaunch(std::vector<std::string>& arguments) {
    if (arguments.size() < 2 || arguments.front() != relaunch_mark)
        return false;
    take_open_files(arguments[1], launcher_rank().value_or(0));
    arguments.erase(arguments.begin(), arguments.begin() + 2);
    for (std::string& argument : arguments)
        argument.erase(0, 1);
    return true;
}

} // namespace clfleet::cli
