// What the tests of whole commands share.
#pragma once

#include "support/scratch.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace clfleet::test {

/// Put it before a command, with the number of ranks.
inline constexpr const char* mpirun = CLFLEET_MPIEXEC " -n";

/// Whether the launcher is MPICH's.
inline bool launcher_is_hydra() {
    return Scratch().shell(CLFLEET_MPIEXEC " --version").out.starts_with("HYDRA");
}

/// `second_rank PID` prints a process of that launcher's job. MPICH's ranks are the children of a proxy.
inline const std::string second_rank = R"sh(
second_rank() {
    local children=($(cat /proc/$1/task/$1/children))
    if ((${#children[@]} == 1)); then second_rank $children; else echo ${children[1]}; fi
}
)sh";

/// Runs `script`, which stops at its first failure, and returns its standard output.
inline std::string succeed(const Scratch& scratch, const std::string& script) {
    const Outcome outcome = scratch.shell("set -e\n" + script);
    EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.err;
    return outcome.out;
}

/// Expects `command` to end with `status`, no output, and one line of error that mentions `cause`.
inline void expect_refusal(const Scratch& scratch, const std::string& command, int status, const std::string& cause) {
    SCOPED_TRACE(command);
    const Outcome outcome = scratch.shell("export CLFLEET_QUIET=1; " + command);
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, ::testing::AllOf(::testing::StartsWith("clfleet: "), ::testing::HasSubstr(cause)));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

} // namespace clfleet::test
