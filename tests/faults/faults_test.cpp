// Whole jobs under the launcher. CLFLEET_TEST_THOROUGH=1 sweeps every call, and endures a million launches.
#include "support/scratch.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <chrono>

namespace clfleet::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;

const bool thorough = std::getenv("CLFLEET_TEST_THOROUGH") != nullptr;

/// A shell function that lists the job's processes.
const std::string our_ranks =
    "our_ranks() { for p in $(pgrep -x faulty-job); do [ ! /proc/$p/cwd -ef . ] || echo $p; done; }\n";

/// Three ranks; `on_rank_one` comes before the program, `arguments_of_one` after it.
std::string job(std::string_view scenario, std::string_view on_rank_one = "", std::string_view arguments_of_one = "") {
    return fmt::format("{0} -n 1 faulty-job {1} : -n 1 {2} faulty-job {1} {3} : -n 1 faulty-job {1}", CLFLEET_MPIEXEC,
                       scenario, on_rank_one, arguments_of_one);
}

class Job : public testing::Test {
protected:
    void SetUp() override {
        setenv("CLFLEET_QUIET", "1", 1);
        ASSERT_EQ(scratch.shell("faulty-job input").status, 0);
        // Compiles the kernels, so that the clock below times only the failure.
        static const Outcome warm_up = scratch.shell(job("healthy"));
        ASSERT_EQ(warm_up.status, 0) << warm_up.err;
    }

    /// Runs the command, and expects it to end soon and to leave no process, shared memory or stray file.
    Outcome run(const std::string& command) {
        scratch.write("out.npy", "the old output");
        const auto start = std::chrono::steady_clock::now();
        Outcome outcome = scratch.shell("timeout 60 " + command);
        EXPECT_LT(std::chrono::steady_clock::now() - start, 10s) << command;
        expect_nothing_left();
        EXPECT_THAT(outcome.out, testing::Not(HasSubstr("silently wrong")));
        return outcome;
    }

    void expect_nothing_left() {
        EXPECT_THAT(scratch.names(), testing::Each(MatchesRegex("(in|out|large).npy|pids|started|elsewhere|cache")));
        // Shared memory is named after the process that creates it, and each of our ranks lists itself in `pids`.
        const Outcome strays = scratch.shell(our_ranks + R"(
            sleep 0.1; our_ranks
            for p in $(cat pids); do ls /dev/shm/clfleet-$p-* 2>/dev/null; done; : >pids)");
        EXPECT_EQ(strays.out, "");
    }

    /// Returns standard error.
    std::string expect_failure(const std::string& command) {
        const Outcome outcome = run(command);
        EXPECT_NE(outcome.status, 0) << command;
        EXPECT_EQ(contents(scratch / "out.npy"), "the old output");
        return outcome.err;
    }

    /// The one error that the ranks print.
    static std::string only_error(const std::string& output) {
        std::istringstream lines(output);
        std::vector<std::string> errors;
        for (std::string line; std::getline(lines, line);)
            if (line.starts_with("clfleet: "))
                errors.push_back(line);
        EXPECT_EQ(errors.size(), 1) << output;
        return errors.empty() ? "" : errors.front();
    }

    std::string error_of(const std::string& command) { return only_error(expect_failure(command)); }

    void expect_success(const std::string& command) {
        const Outcome outcome = run(command);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(contents(scratch / "out.npy"), HasSubstr("NUMPY"));
    }

    Scratch scratch;
};

using Faults = Job;
using Sweeps = Job;
using Hardships = Job;
using Endurance = Job;

TEST_F(Faults, ARankIsKilled) {
    EXPECT_THAT(expect_failure(job("killed")), ContainsRegex("ignal:? 9"));
}

TEST_F(Faults, ARankThrows) {
    EXPECT_THAT(error_of(job("throws")), AllOf(HasSubstr("rank 1"), HasSubstr("out of ideas")));
}

TEST_F(Faults, ARankEndsEarly) {
    EXPECT_THAT(error_of(job("returns")), HasSubstr("rank 1 has finished"));
    EXPECT_THAT(error_of(job("exits")), HasSubstr("rank 1 has finished"));
}

TEST_F(Faults, RanksDisagree) {
    EXPECT_THAT(error_of(job("another-call")),
                AllOf(HasSubstr("rank 1"), HasSubstr("finish"), HasSubstr("take_next_row")));
    EXPECT_THAT(error_of(job("another-shape")), ContainsRegex("ranks [012] and [12] disagree in 'array'"));
    EXPECT_THAT(error_of(job("another-type")), HasSubstr("disagree in 'array'"));
    EXPECT_THAT(error_of(job("another-value")), HasSubstr("disagree in 'fill'"));
    EXPECT_THAT(error_of(job("another-parameter")), HasSubstr("disagree in 'Stencil::run'"));
    EXPECT_THAT(error_of(job("another-source")), HasSubstr("ranks 0 and 1 compile different"));
}

TEST_F(Faults, ARankLacksSomething) {
    EXPECT_THAT(error_of(job("healthy", "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=/nowhere")),
                AllOf(HasSubstr("rank 1"), HasSubstr("no OpenCL device")));
    std::filesystem::create_directory(scratch / "elsewhere");
    EXPECT_THAT(error_of(job("healthy", "env -C elsewhere")), AllOf(HasSubstr("rank 1"), HasSubstr("in.npy")));
    EXPECT_THAT(error_of(job("healthy", "env CLFLEET_MEMORY=200K")), ContainsRegex("cannot allocate .* on rank 1"));
    EXPECT_THAT(error_of(job("host-memory")), AllOf(HasSubstr("rank 1"), HasSubstr("host memory")));
}

TEST_F(Faults, InterruptWhileSaving) {
    const Outcome outcome =
        run(fmt::format(R"(bash -c 'set -m; {} & until [ -e started ]; do sleep 0.05; done; kill -INT $!; wait $!')",
                        job("saving-forever")));
    EXPECT_NE(outcome.status, 0);
    EXPECT_EQ(std::filesystem::file_size(scratch / "large.npy"), 128 + sizeof(int) * 2000 * 2000);
}

TEST_F(Faults, AStoppedRankIsNamedByThoseWhoWait) {
    const Outcome outcome = scratch.shell(our_ranks + "CLFLEET_QUIET=0 timeout 60 " + job("stopped") + R"( 2>../log &
        until grep -q waited ../log || ! kill -0 $!; do sleep 0.2; done
        kill -CONT $(our_ranks)
        wait $! && cat ../log)");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, ContainsRegex("rank [02] has waited 10 s .* for rank 1, which does not answer"));
}

TEST_F(Sweeps, AnyOpenClCallFails) {
    const Outcome outcome = scratch.shell(job(thorough ? "opencl-calls 1" : "opencl-calls 11"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, MatchesRegex("swept [0-9]{3,}\n"));
    expect_nothing_left();
}

TEST_F(Sweeps, AnyMpiCallFails) {
    for (int call = 1;; call += thorough ? 1 : call * 2) {
        SCOPED_TRACE(call);
        const Outcome outcome = run(job("mpi-call", "", std::to_string(call)));
        if (outcome.out == "outlasted\n") {
            EXPECT_GT(call, 100);
            return;
        }
        ASSERT_NE(outcome.status, 0);
        ASSERT_THAT(only_error(outcome.err), ContainsRegex("MPI_[A-Za-z_]+ failed on rank 1"));
    }
}

TEST_F(Hardships, TheCallerOwnsMpi) {
    expect_success(job("thread-single"));
    expect_success(job("static-fleet"));
}

TEST_F(Hardships, TheCacheIsCorruptOrCannotBeWritten) {
    ASSERT_EQ(scratch.shell("cp -r \"$CLFLEET_CACHE\" cache; find cache -type f -exec truncate -s 100 {} +").status, 0);
    expect_success("env CLFLEET_CACHE=cache " + job("healthy"));
    expect_success("env CLFLEET_CACHE=/proc/clfleet " + job("healthy"));
}

TEST_F(Hardships, SharedMemoryIsAsSmallAsAContainers) {
    if (scratch.shell("unshare -m mount -t tmpfs tmpfs /dev/shm").status != 0)
        GTEST_SKIP() << "this user cannot make a mount namespace";
    expect_success(fmt::format("unshare -m sh -c 'mount -t tmpfs -o size=64m tmpfs /dev/shm && {}'", job("healthy")));
}

TEST_F(Endurance, LaunchesArraysAndProgramsLeaveMemoryAndHandlesFlat) {
    const Outcome outcome =
        scratch.shell(fmt::format("{} -n 2 faulty-job endure {}", CLFLEET_MPIEXEC, thorough ? 1'000'000 : 20'000));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    std::istringstream figures(outcome.out);
    for (const char* what : {"launches", "arrays", "programs"}) {
        long kibibytes = 0;
        long references = 0;
        ASSERT_TRUE(figures >> kibibytes >> references);
        EXPECT_LT(kibibytes, 4096) << what;
        EXPECT_LE(references, 2) << what;
    }
}

} // namespace
} // namespace clfleet::test
