#include "transport/mpi_session.hpp"

#include "device/wait.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace clfleet::transport::session {
namespace {

using namespace std::chrono_literals;

// All trivially destructible: static objects use them while the process exits.
constinit std::mutex mutex;
constinit std::atomic<int> contenders = 0;
constinit std::atomic<int> callers = 0;
void (*finalize_hook)() = nullptr;
pid_t starter = 0;
bool failure_seen = false;
bool job_failed = false;
bool reported_here = false;
bool reported_elsewhere = false;
/// Where the ranks tell each other whether they open another channel or exit. Only if MPI was started here.
MPI_Comm lobby = MPI_COMM_NULL;

enum Intent { opening = 1, exiting = 2, reporting = 4 };

bool ask(int (*question)(int*)) {
    int answer = 0;
    question(&answer);
    return answer != 0;
}

/// The union of all ranks' intents, or 0 if they did not all come in time.
int meet(Lock& held, int intent, device::Backoff::Clock::duration patience,
         const std::function<void()>& meanwhile = {}) {
    static int intents = 0; // MPI keeps its address if we give up
    intents = intent;
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Iallreduce(MPI_IN_PLACE, &intents, 1, MPI_INT, MPI_BOR, lobby, &request), "MPI_Iallreduce");
    for (const device::Backoff backoff; backoff.waited() < patience;) {
        int done = 0;
        check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
        if (done)
            return intents;
        if (meanwhile)
            meanwhile();
        held.unlock();
        backoff.pause();
        held.lock();
    }
    return 0;
}

/// Environment variables for MPI_Init alone: the user's own values win, and child processes do not inherit ours.
class Defaults {
public:
    Defaults() = default;
    Defaults(const Defaults&) = delete;
    Defaults& operator=(const Defaults&) = delete;
    ~Defaults() {
        for (const char* name : added_)
            unsetenv(name);
    }

    void add(const char* name, const char* value) {
        if (!std::getenv(name) && setenv(name, value, 0) == 0)
            added_.push_back(name);
    }

private:
    std::vector<const char*> added_;
};

bool has_launcher() {
    return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"},
                               [](const char* name) { return std::getenv(name) != nullptr; });
}

bool launched_on_one_host() {
    const char* everywhere = std::getenv("OMPI_COMM_WORLD_SIZE");
    const char* here = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    return everywhere && here && std::string_view(everywhere) == here;
}

void initialize() {
    Defaults defaults;
    // hwloc's OpenCL plug-in starts every driver, and can leave the process with only the first.
    defaults.add("HWLOC_COMPONENTS", "-opencl");
    // Open MPI otherwise spends most of its start on a helper daemon and on looking for network hardware.
    if (!has_launcher()) {
        defaults.add("OMPI_MCA_ess_singleton_isolated", "1");
        // All such processes would share one session folder, which one that ends removes under one that starts.
        defaults.add("OMPI_MCA_orte_create_session_dirs", "0");
    }
    if (!has_launcher() || launched_on_one_host())
        defaults.add("OMPI_MCA_pml", "ob1");

    int provided = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided), "MPI_Init_thread");
    check(MPI_Comm_dup(MPI_COMM_WORLD, &lobby), "MPI_Comm_dup");
    starter = getpid();
    std::atexit(finish);
}

/// Runs after the program's exit handlers and static destructors. MPICH's launcher takes a status of 0 for success even
/// without MPI_Finalize, and so does a shell.
[[gnu::destructor]] void end_failed_job() {
    if (!job_failed || getpid() != starter)
        return;
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
}

/// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
void hook_finalize() {
    const auto deleted = [](MPI_Comm, int, void*, void*) {
        finalize_hook();
        return MPI_SUCCESS;
    };
    int key = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, deleted, &key, nullptr), "MPI_Comm_create_keyval");
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), "MPI_Comm_set_attr");
    MPI_Comm_free_keyval(&key);
}

} // namespace

Lock lock() {
    [[maybe_unused]] thread_local const int caller = ++callers;
    Lock held(mutex, std::try_to_lock);
    if (!held) {
        ++contenders;
        held.lock();
        --contenders;
    }
    return held;
}

Lock try_lock() {
    Lock held(mutex, std::defer_lock);
    ++contenders;
    for (const device::Backoff backoff; !held.try_lock() && backoff.waited() < 1s;)
        backoff.pause();
    --contenders;
    return held;
}

bool has_one_caller() {
    return callers == 1;
}

void give_way(Lock& lock) {
    if (contenders == 0)
        return;
    lock.unlock();
    while (contenders > 0)
        std::this_thread::yield();
    lock.lock();
}

void finish() try {
    if (getpid() != starter || ask(MPI_Finalized))
        return;
    finalize_hook();
    Lock held = lock();
    if (lobby == MPI_COMM_NULL)
        return;
    const int intent = exiting | (job_failed || reported_here ? reporting : 0);
    int intents = opening;
    while (intents & opening)
        intents = meet(held, intent, failure_seen ? 2s : device::Backoff::Clock::duration::max());
    held.unlock();
    if ((intents & exiting) && !job_failed)
        MPI_Finalize();
} catch (const Error& error) {
    fmt::print(stderr, "clfleet: {}\n", error.what());
}

void start(void (*before_finalize)()) {
    if (ask(MPI_Finalized))
        throw Error("MPI has been finalized, and cannot start again. Call MPI_Finalize after the last use of clfleet.");
    if (finalize_hook)
        return;
    finalize_hook = before_finalize;
    if (!ask(MPI_Initialized))
        initialize();
    hook_finalize();
}

void expect_everyone(Lock& lock, const std::function<void()>& meanwhile) {
    failure_seen = false;
    int intents = 0;
    try {
        if (lobby != MPI_COMM_NULL)
            intents = meet(lock, opening, device::Backoff::Clock::duration::max(), meanwhile);
    } catch (const Error&) {
        // This meeting is still open, so there can be no other.
        lobby = MPI_COMM_NULL;
        failure_seen = job_failed = true;
        throw;
    }
    reported_elsewhere = (intents & reporting) != 0;
    if (reported_elsewhere)
        throw PeerError("another rank has failed. Its own message gives the cause.");
    if (intents & exiting)
        throw PeerError(
            "another rank's program has ended while this one goes on. Every rank must make the same calls.");
}

void note_failure() {
    failure_seen = true;
}

void fail_job() {
    job_failed = true;
}

void note_report() {
    reported_here = true;
}

bool is_reported_elsewhere() {
    return reported_elsewhere;
}

void check(int code, std::string_view call) {
    if (code == MPI_SUCCESS) [[likely]]
        return;
    // The other ranks may be left inside a collective call, where only the launcher can end them.
    failure_seen = job_failed = true;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    int rank = 0;
    if (ask(MPI_Initialized))
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    throw Error(
        fmt::format("{} failed on rank {}: {}. Check the network and the MPI installation.", call, rank, text.data()));
}

} // namespace clfleet::transport::session
