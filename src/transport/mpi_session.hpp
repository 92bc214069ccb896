#pragma once

// MPI's life in this process. Call the functions from `start` on with the lock held.

#include <functional>
#include <mutex>
#include <string_view>

namespace clfleet::transport::session {

using Lock = std::unique_lock<std::mutex>;

/// Guards every MPI call of the library and every channel, so that no thread support is needed from MPI.
[[nodiscard]] Lock lock();
/// Does not own the lock if it stays taken for a second.
[[nodiscard]] Lock try_lock();
/// Runs `work(lock)`. An uncaught exception unwinds nothing, so this catches it to let go of the lock first.
decltype(auto) locked(const auto& work) try {
    Lock held = lock();
    return work(held);
} catch (...) {
    throw;
}
/// Whether only one thread has ever taken the lock. No other can then end a wait of that thread.
[[nodiscard]] bool has_one_caller();
/// Releases the lock for a moment if another thread wants it.
void give_way(Lock& lock);

/// What happens at exit: closes the channels, and finalizes an MPI that was started here.
void finish();

/// Starts MPI if nobody has. MPI cannot start twice, so one started here is finalized only when the process exits.
/// `before_finalize` runs, without the lock, whoever finalizes. Throws Error if that has already happened.
void start(void (*before_finalize)());

/// Collective over MPI_COMM_WORLD, before it is duplicated. Throws PeerError if a rank is exiting instead. What
/// `meanwhile` throws fails the job.
void expect_everyone(Lock& lock, const std::function<void()>& meanwhile);

/// Some ranks may never reach MPI_Finalize, so the exit waits only briefly for them.
void note_failure();
/// Leaves MPI unfinalized, and ends the process with a failure: for errors that only a destructor saw.
void fail_job();
/// This rank has printed why it ends. The ranks that wait for it in `expect_everyone` will learn that.
void note_report();
/// Whether `expect_everyone` threw because of a failure that another rank reports.
[[nodiscard]] bool is_reported_elsewhere();

/// Throws Error with MPI's own text, and fails the job.
void check(int code, std::string_view call);

} // namespace clfleet::transport::session
