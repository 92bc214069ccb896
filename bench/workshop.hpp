// For benchmarks that time whole programs.
#pragma once

#include "harness.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clfleet::bench {

namespace fs = std::filesystem;

/// From before MPI adds variables that would make a child think that it belongs to this job.
inline const std::vector<std::string> first_environment = [] {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable)
        variables.emplace_back(*variable);
    return variables;
}();

/// A folder under `folder=`, for one run of one process.
class Workshop {
public:
    static constexpr int repeats = 3;

    explicit Workshop(const Run& run)
        : path_(fs::path(run.text_parameter("folder", ".")) / fmt::format("clfleet-bench-{}", ::getpid())) {
        if (run.fleet.ranks() > 1)
            throw Error("run this benchmark without mpirun");
        fs::create_directory(path_);
    }
    Workshop(const Workshop&) = delete;
    Workshop& operator=(const Workshop&) = delete;
    ~Workshop() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    fs::path operator/(std::string_view name) const { return path_ / name; }

    /// Runs `script` in the folder, with this program's neighbours on the PATH.
    void shell(const std::string& script) const {
        const std::string line = R"(cd "$0" && PATH="$1:$PATH" && )" + script;
        const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
        std::array<const char*, 6> words{"sh", "-c", line.c_str(), path_.c_str(), programs.c_str()};
        std::vector<const char*> environment(first_environment.size() + 1);
        std::ranges::transform(first_environment, environment.begin(), &std::string::c_str);
        pid_t child = 0;
        int status = ::posix_spawnp(&child, "sh", nullptr, nullptr, const_cast<char**>(words.data()),
                                    const_cast<char**>(environment.data()));
        if (status != 0 || ::waitpid(child, &status, 0) < 0 || status != 0)
            throw Error("this failed: " + script);
    }

    /// The median seconds of `work`, which makes the file "out" afresh each time.
    [[nodiscard]] double seconds(const std::function<void()>& work, int count = repeats) const {
        std::vector<double> times(count);
        for (double& time : times) {
            const auto start = std::chrono::steady_clock::now();
            work();
            time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
            fs::remove(path_ / "out");
        }
        std::ranges::sort(times);
        return times[count / 2];
    }

private:
    fs::path path_;
};

} // namespace clfleet::bench
