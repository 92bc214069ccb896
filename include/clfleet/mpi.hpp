#pragma once

#include <clfleet/fleet.hpp>

#include <mpi.h>

namespace clfleet {

/// For a fleet on some of a program's ranks: `Fleet fleet(communicator(comm));`.
inline Communicator communicator(MPI_Comm comm) {
    return {MPI_Comm_c2f(comm)};
}

} // namespace clfleet
