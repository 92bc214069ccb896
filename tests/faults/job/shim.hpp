// Stands between clfleet and both OpenCL and MPI: it fails a chosen call, and counts the objects that are alive.
#pragma once

#include <atomic>

namespace shim {

/// Fails the call that takes `remaining` from 1 to 0.
struct Fuse {
    std::atomic<long> remaining = 0;
    std::atomic<const char*> failed_call = nullptr;

    bool blows(const char* call) {
        if (remaining.fetch_sub(1) != 1)
            return false;
        failed_call = call;
        return true;
    }
    void set(long calls) {
        failed_call = nullptr;
        remaining = calls;
    }
};

inline Fuse opencl_fuse;
inline Fuse mpi_fuse;
/// OpenCL references taken and not yet released.
inline std::atomic<long> references = 0;
/// The messages that this rank has sent, but for the inquiries of long waits.
inline std::atomic<long> messages = 0;

/// MPI needs no such call: the functions in shim.cpp take the place of its own.
void wrap_opencl();

} // namespace shim
