// Whole jobs under the launcher. CLFLEET_TEST_THOROUGH=1 sweeps every call, and endures a million launches.
#include "support/sanitizer.hpp"
#include "support/scratch.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <chrono>

#include <unistd.h>

namespace clfleet::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;

const bool thorough = std::getenv("CLFLEET_TEST_THOROUGH") != nullptr;

/// The parts of the workload that a test of each covers.
std::vector<std::string> parts(const std::vector<std::string>& when_quick) {
    const std::vector<std::string> all{"kernels", "stencils", "checkpoints", "streams", "ffts", "distributedcl"};
    return thorough ? all : when_quick;
}

const std::string with_own_mounts = geteuid() == 0 ? "unshare --mount" : "unshare --mount --map-root-user";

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
        static const Outcome warm_up =
            scratch.shell(job(thorough ? "healthy everything" : "healthy") + " && rm -rf saved");
        ASSERT_EQ(warm_up.status, 0) << warm_up.err;
    }

    /// Runs the command, and expects it to fail soon if at all, and to leave no process, shared memory or stray file.
    Outcome run(const std::string& command) {
        const auto start = std::chrono::steady_clock::now();
        Outcome outcome = scratch.shell("timeout 120 " + command);
        if (outcome.status != 0) {
            EXPECT_LT(std::chrono::steady_clock::now() - start, 10s) << command;
        }
        expect_nothing_left();
        EXPECT_THAT(outcome.out, testing::Not(HasSubstr("silently wrong")));
        return outcome;
    }

    void expect_nothing_left() {
        EXPECT_THAT(scratch.names(),
                    testing::Each(MatchesRegex("(in|out|large).npy|pids|started|elsewhere|cache|saved")));
        if (std::filesystem::exists(scratch / "saved")) {
            EXPECT_THAT(scratch.names("saved"), testing::Each("clfleet.checkpoint"));
        }
        // Shared memory is named after the process that creates it, and each of our ranks lists itself in `pids`.
        const Outcome strays = scratch.shell(our_ranks + R"(
            sleep 0.1; our_ranks
            for p in $(cat pids); do ls /dev/shm/clfleet-$p-* 2>/dev/null; done; : >pids)");
        EXPECT_EQ(strays.out, "");
    }

    /// Returns standard error.
    std::string expect_failure(const std::string& command) {
        scratch.write("out.npy", "the old output");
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
        scratch.write("out.npy", "the old output");
        const Outcome outcome = run(command);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(contents(scratch / "out.npy"), HasSubstr("NUMPY"));
    }

    /// After a failure: the checkpoint, if any, resumes to the right result.
    void expect_recovery() {
        const Outcome outcome = scratch.shell("rm out.npy; [ ! -e saved ] || faulty-job leftovers");
        EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    }

    /// What the others say of the scenario's stopped rank. The job must then go on to succeed.
    std::string notices_of(std::string_view scenario) {
        const Outcome outcome =
            scratch.shell(our_ranks + "CLFLEET_PATIENCE=1 timeout 60 " + job(scenario) + R"( 2>../log &
            stopped() { for p in $(our_ranks); do grep -qs '^State:.T' /proc/$p/status && return; done; false; }
            until stopped || ! kill -0 $!; do sleep 0.1; done
            until grep -q 'rank 1, which does not' ../log || ! kill -0 $!; do sleep 0.1; done
            kill -CONT $(our_ranks)
            wait $! && cat ../log)");
        EXPECT_EQ(outcome.status, 0);
        return outcome.out;
    }

    [[nodiscard]] bool can_mount() const {
        return scratch.shell(with_own_mounts + " mount -t tmpfs tmpfs /dev/shm").status == 0;
    }

    /// A command that runs `script` in a mount namespace of its own.
    [[nodiscard]] std::string in_namespace(std::string_view script) const {
        return fmt::format("{} bash -e {}", with_own_mounts, scratch.write("../inside", script).string());
    }

    Scratch scratch;
};

using Faults = Job;
using Hardships = Job;
using Endurance = Job;

TEST_F(Faults, ARankIsKilled) {
    for (const std::string& part : parts({"kernels"})) {
        // The launcher's words: Open MPI's name the rank, and MPICH's, on standard output, the process.
        EXPECT_THAT(expect_failure(job("killed " + part) + " >&2"),
                    AllOf(ContainsRegex("rank 1 |PID [0-9]+ RUNNING"), ContainsRegex("ignal:? 9")));
        expect_recovery();
    }
}

TEST_F(Faults, ARankThrows) {
    for (const std::string& part : parts({"kernels"})) {
        EXPECT_THAT(error_of(job("throws " + part)), AllOf(HasSubstr("rank 1"), HasSubstr("out of ideas")));
        expect_recovery();
    }
    EXPECT_THAT(error_of(job("all-throw")), HasSubstr("out of ideas"));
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

TEST_F(Faults, OneRankMakesASecondFleet) {
    for (const char* scenario : {"another-fleet", "another-fleet-at-the-end"})
        EXPECT_THAT(error_of(job(scenario)), HasSubstr("rank 1 makes a new fleet"));
}

TEST_F(Faults, ARankLacksSomething) {
    EXPECT_THAT(error_of(job("healthy", "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=/nowhere")),
                AllOf(HasSubstr("rank 1"), HasSubstr("no OpenCL device")));
    std::filesystem::create_directory(scratch / "elsewhere");
    EXPECT_THAT(error_of(job("healthy", "env -C elsewhere")), AllOf(HasSubstr("rank 1"), HasSubstr("in.npy")));
    EXPECT_THAT(error_of(job("healthy", "env CLFLEET_MEMORY=200K")), ContainsRegex("cannot allocate .* on rank 1"));
    if (!sanitized) {
        EXPECT_THAT(error_of(job("host-memory")), AllOf(HasSubstr("rank 1"), HasSubstr("host memory")));
    }
}

TEST_F(Faults, AnotherMpisLauncherIsNoticed) {
    EXPECT_THAT(run("env CLFLEET_QUIET=0 SLURM_STEP_NUM_TASKS=3 faulty-job input").err,
                HasSubstr("3 processes were launched"));
}

TEST_F(Faults, InterruptWhileSaving) {
    const Outcome outcome =
        run(fmt::format(R"(bash -c 'set -m; {} & until [ -e started ]; do sleep 0.05; done; kill -INT $!; wait $!')",
                        job("saving-forever")));
    EXPECT_NE(outcome.status, 0);
    EXPECT_EQ(std::filesystem::file_size(scratch / "large.npy"), 128 + sizeof(int) * 2000 * 2000);
}

TEST_F(Faults, TheDiskFills) {
    if (!can_mount())
        GTEST_SKIP() << "this user cannot make a mount namespace";
    for (const std::string part : {"kernels", "checkpoints", "streams"}) {
        if (!thorough && part == "streams")
            continue;
        SCOPED_TRACE(part);
        const Outcome outcome = run(in_namespace(fmt::format(R"(
            mkdir -p elsewhere; mount -t tmpfs -o size=2m tmpfs elsewhere; cp in.npy elsewhere; cd elsewhere
            printf "the old output" >out.npy
            {} || echo failed; cat out.npy; rm out.npy filler
            [ ! -e saved ] || faulty-job leftovers; ls -A; false)",
                                                             job("full-disk " + part))));
        EXPECT_EQ(outcome.out, "failed\nthe old outputin.npy\npids\n");
        EXPECT_THAT(only_error(outcome.err), HasSubstr("No space left"));
    }
}

TEST_F(Faults, OneRankCannotWriteItsPart) {
    EXPECT_THAT(error_of(job("failing-write")), AllOf(HasSubstr("rank 1"), HasSubstr("'out.npy': File too large")));
}

TEST_F(Faults, AStoppedRankIsNamedByThoseWhoWaitEvenIfQuiet) {
    EXPECT_THAT(notices_of("stopped"),
                ContainsRegex("rank [02] has waited [0-9]+ s .* for rank 1, which does not answer"));
    EXPECT_THAT(notices_of("stopped-at-the-end"), HasSubstr("rank 0 has waited 1 s at its end for rank 1"));
}

class Sweeps : public Job {
protected:
    /// One job, with a new fleet for each call that it fails.
    void sweep(std::string_view calls, std::string_view part) {
        const Outcome outcome = scratch.shell(job(fmt::format("{} {} {}", calls, part, thorough ? 1 : 41)));
        EXPECT_EQ(outcome.status, 0) << part << outcome.err;
        EXPECT_THAT(outcome.out, MatchesRegex("swept [0-9]{2,}\n")) << part;
        fmt::print("{} of {}: {}", calls, part, outcome.out);
        expect_nothing_left();
    }

    /// A job for each call. Each checks the files that the one before left.
    void sweep_whole_jobs(std::string_view part) {
        for (int call = 1;; call += thorough ? 1 : call * 5) {
            SCOPED_TRACE(fmt::format("call {} of {}", call, part));
            const Outcome outcome = run(job(fmt::format("mpi-call {}", part), "", std::to_string(call)));
            if (outcome.out == "outlasted\n") {
                EXPECT_GT(call, 50);
                return fmt::print("jobs of {}: swept {}\n", part, call);
            }
            EXPECT_NE(outcome.status, 0);
            // distributedCL explains a failed transfer on each of its ranks, and leaves the rest to the program.
            EXPECT_THAT(part == "distributedcl" ? outcome.err : only_error(outcome.err),
                        ContainsRegex("MPI_[A-Za-z_]+ failed on rank 1"));
        }
    }
};

TEST_F(Sweeps, AnyOpenClCallFails) {
    sweep("opencl-calls", "start");
    for (const std::string& part : parts({"kernels", "checkpoints", "streams", "ffts", "distributedcl"}))
        sweep("opencl-calls", part);
}

TEST_F(Sweeps, AnyMpiCallFailsInAnEngine) {
    for (const std::string& part : parts({"kernels"}))
        if (part != "distributedcl")
            sweep("mpi-calls", part);
}

// Only the launcher can end the ranks that such a failure leaves inside MPI's own collectives.
TEST_F(Sweeps, AnyMpiCallFailsWhileChannelsOpenOrClose) {
    sweep_whole_jobs("start");
    if (thorough)
        sweep_whole_jobs("distributedcl");
}

TEST_F(Hardships, TheCallerOwnsMpi) {
    expect_success(job("thread-single everything"));
    expect_success(job("static-fleet"));
}

TEST_F(Hardships, TheCacheIsCorruptOrCannotBeWritten) {
    ASSERT_EQ(scratch.shell("cp -r \"$CLFLEET_CACHE\" cache; find cache -type f -exec truncate -s 100 {} +").status, 0);
    expect_success("env CLFLEET_CACHE=cache " + job("healthy"));
    expect_success("env CLFLEET_CACHE=/proc/clfleet " + job("healthy"));
}

TEST_F(Hardships, TheCacheIsReadOnlyOrFull) {
    if (!can_mount())
        GTEST_SKIP() << "this user cannot make a mount namespace";
    expect_success(in_namespace(R"(mount --bind -o ro "$CLFLEET_CACHE" "$CLFLEET_CACHE"; )" + job("healthy")));
    if (thorough)
        expect_success(
            in_namespace("mkdir cache; mount -t tmpfs -o size=4k tmpfs cache; CLFLEET_CACHE=cache " + job("healthy")));
}

TEST_F(Hardships, SharedMemoryIsAsSmallAsAContainers) {
    if (!can_mount())
        GTEST_SKIP() << "this user cannot make a mount namespace";
    expect_success(in_namespace("mount -t tmpfs -o size=64m tmpfs /dev/shm; " + job("healthy")));
}

TEST_F(Endurance, LaunchesAndCreationsLeaveMemoryAndHandlesFlat) {
    const Outcome outcome =
        scratch.shell(fmt::format("{} -n 2 faulty-job endure everything {}", CLFLEET_MPIEXEC, thorough ? 10'000 : 100));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    fmt::print("{}", outcome.out);
    std::istringstream lines(outcome.out);
    for (int line = 0; line < 5; ++line) {
        std::string what;
        long kibibytes = 0;
        long references = 0;
        long files = 0;
        long threads = 0;
        ASSERT_TRUE(lines >> what >> kibibytes >> references >> files >> threads);
        if (!sanitized) {
            EXPECT_LT(kibibytes, 4096) << what;
        }
        EXPECT_LE(references, 2) << what;
        EXPECT_LE(files + threads, 0) << what;
    }
}

} // namespace
} // namespace clfleet::test
