#pragma once

// MPI's life in this process. Call everything here but `lock` with the lock held.

#include <mutex>
#include <string_view>

namespace clfleet::transport::session {

using Lock = std::unique_lock<std::mutex>;

/// Guards every MPI call of the library and every channel, so that no thread support is needed from MPI.
[[nodiscard]] Lock lock();
/// Releases the lock for a moment if another thread wants it.
void give_way(Lock& lock);

/// Starts MPI if nobody has. MPI cannot start twice, so one started here is finalized only when the process exits.
/// `before_finalize` runs, without the lock, whoever finalizes. Throws Error if that has already happened.
void start(void (*before_finalize)());

/// Collective over MPI_COMM_WORLD, before it is duplicated. Throws PeerError if a rank is exiting instead.
void expect_everyone(Lock& lock);

/// Some ranks may never reach MPI_Finalize, so the exit waits only briefly for them.
void note_failure();
/// Leaves MPI unfinalized, which makes the launcher fail the job: for errors that only a destructor saw.
void fail_job();

/// Throws Error with MPI's own text.
void check(int code, std::string_view call);

} // namespace clfleet::transport::session
