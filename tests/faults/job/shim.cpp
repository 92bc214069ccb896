#include "shim.hpp"

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <clfleet/opencl.hpp>

#include "transport/message.hpp"

#include <entries.h>
#include <mpi.h>

#include <string_view>
#include <tuple>

namespace shim {
namespace {

template <auto Function>
struct Wrapped;

template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct Wrapped<Function> {
    static inline Result (*real)(Parameters...);
    static inline std::string_view name;

    /// An event that the call has handed out.
    template <class Parameter>
    static int events_in(Parameter argument) {
        if constexpr (std::is_same_v<Parameter, cl_event*>)
            return argument != nullptr;
        return 0;
    }

    static Result call(Parameters... arguments) {
        const int change = name.starts_with("clRelease")                                  ? -1
                           : name.starts_with("clRetain") || name.starts_with("clCreate") ? 1
                                                                                          : 0;
        // Nothing can be done about a failure to count references.
        const bool can_fail = change == 0 || name.starts_with("clCreate");
        if (!can_fail || !opencl_fuse.blows(name.data())) {
            const Result result = real(arguments...);
            if (std::is_pointer_v<Result> == (result != Result{}))
                references += change + (events_in(arguments) + ...);
            return result;
        }
        if constexpr (std::is_pointer_v<Result>) {
            if (cl_int* status = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...)))
                *status = CL_OUT_OF_HOST_MEMORY;
            return nullptr;
        } else {
            return CL_OUT_OF_HOST_MEMORY;
        }
    }

    static void install(const char* function) {
        name = function;
        real =
            reinterpret_cast<decltype(real)>(clfleet_replace_entry(function, reinterpret_cast<clfleet_function>(call)));
    }
};

} // namespace

void wrap_opencl() {
#define CL_RETURNS_STATUS(name, parameters, arguments) Wrapped<cl##name>::install("cl" #name);
#define CL_RETURNS_OBJECT(type, name, parameters, arguments) Wrapped<cl##name>::install("cl" #name);
#define CL_RETURNS_POINTER(name, parameters, arguments)
#define CL_RETURNS_NOTHING(name, parameters, arguments)
#define CL_TAKES_NOTHING(name)
#include <clfleet/entry_points.def>
}

} // namespace shim

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FORWARD(name, ...) return shim::mpi_fuse.blows(#name) ? MPI_ERR_OTHER : P##name(__VA_ARGS__)

int MPI_Isend(const void* bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    using clfleet::transport::Kind;
    const Kind kind = tag == 0 ? static_cast<const clfleet::transport::Header*>(bytes)->kind : Kind::chunk;
    if (kind == Kind::inquiry || kind == Kind::answer)
        return PMPI_Isend(bytes, count, type, peer, tag, comm, request);
    ++shim::messages;
    FORWARD(MPI_Isend, bytes, count, type, peer, tag, comm, request);
}

int MPI_Irecv(void* bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    FORWARD(MPI_Irecv, bytes, count, type, peer, tag, comm, request);
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm* copy, MPI_Request* request) {
    FORWARD(MPI_Comm_idup, comm, copy, request);
}

int MPI_Iallreduce(const void* mine, void* all, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
    FORWARD(MPI_Iallreduce, mine, all, count, type, op, comm, request);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
    FORWARD(MPI_Ibarrier, comm, request);
}

int MPI_Ireduce_scatter_block(const void* mine, void* result, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                              MPI_Request* request) {
    FORWARD(MPI_Ireduce_scatter_block, mine, result, count, type, op, comm, request);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) {
    FORWARD(MPI_Comm_dup, comm, copy);
}

int MPI_Comm_free(MPI_Comm* comm) {
    FORWARD(MPI_Comm_free, comm);
}

int MPI_Cancel(MPI_Request* request) {
    FORWARD(MPI_Cancel, request);
}

// Only a test that finds its request complete counts, so that the number of calls does not depend on timing.
int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
    const int result = PMPI_Test(request, done, status);
    return *done && shim::mpi_fuse.blows("MPI_Test") ? MPI_ERR_OTHER : result;
}

int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
    const int result = PMPI_Testall(count, requests, done, statuses);
    return *done && shim::mpi_fuse.blows("MPI_Testall") ? MPI_ERR_OTHER : result;
}
