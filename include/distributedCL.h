// OpenCL calls with a list of MPI ranks: a drop-in for the distributedCL library. docs/distributedcl.md has the rules.
// C++11. The work is done in the library; link clfleet::distributedCL.
#ifndef CLFLEET_DISTRIBUTEDCL_H
#define CLFLEET_DISTRIBUTEDCL_H

#ifndef CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#endif
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif

#include "clfleet/opencl.hpp"
#include "distributedCL/data_barrier.hpp"

// Existing programs count on all of these.
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <list>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

namespace distCL {
namespace detail {

class Session;

/// The arguments that all calls across ranks share.
struct Route {
    cl_command_queue queue;
    cl_uint wait_count;
    const distCL_event* wait;
    distCL_event* send;
    distCL_event* recv;
    int source;
    init_list targets;
};

enum class Direction { read, write };

/// A box in rows and slices, as OpenCL's rectangle calls describe one.
struct Box {
    const size_t* origin;
    const size_t* region;
    size_t row_pitch;
    size_t slice_pitch;
};

} // namespace detail

/// Every rank makes the same calls. A call acts on the ranks in its last argument, or on all if that is empty or left
/// out; elsewhere it returns CL_SUCCESS and touches nothing. A rank that does not exist, a rank outside a barrier and a
/// bad range of a barrier throw std::runtime_error; other failures return an OpenCL code. Any thread may make calls
/// that stay on their rank; the others, and those on barriers, come from one thread at a time.
class distributedCL {
    // For programs that asked the Khronos headers for OpenCL 1.2.
    typedef cl_ulong cl_queue_properties;
    typedef cl_ulong cl_mem_properties;
    typedef cl_ulong cl_sampler_properties;
    typedef cl_bitfield cl_svm_mem_flags;
    typedef intptr_t cl_pipe_properties;
    typedef cl_uint cl_pipe_info;
    typedef cl_uint cl_kernel_exec_info;
    typedef cl_uint cl_kernel_sub_group_info;

public:
    int world_rank = 0;
    int world_size = 0;
    int root_process = 0;
    int tag_value = 0;

    distributedCL() {}
    distributedCL(int* argc, char*** argv) { Init(argc, argv); }

    /// Starts MPI if nobody has. Collective, unless another object of this process is between Init and Finalize.
    void Init(int* argc, char*** argv);
    /// Waits for this rank's transfers; those that a peer finalizes without posting fail. The last object of a process
    /// also waits for the other ranks. A second call does nothing.
    void Finalize();

    /// `size` zeros in chunks of `granularity`. Neither blocks nor is collective: the k-th barrier of a set of ranks
    /// is the same barrier on all of them.
    template <class T>
    data_barrier<T> CreateBarrier(int size, int granularity, cl_context context, const init_list& ranks = {}) {
        return data_barrier<T>(detail::make_barrier({ranks, sizeof(T), size, granularity, detail::no_tag, context}));
    }

    /// Blocks on all members, until each has the chunks that the others have changed since the last such call. Where
    /// several have changed a chunk, the lowest rank's stays.
    template <class T>
    cl_int SynchronizeBarrier(data_barrier<T>* barrier) {
        return synchronize(detail::host_copy(barrier));
    }

    /// A device buffer of the barrier's size and context, made at the first call and released with the barrier.
    template <class T>
    cl_int GetBarrierBuffer(cl_mem* buffer, data_barrier<T>* barrier, const init_list& ranks = {}) {
        return acts(ranks) ? buffer_of(buffer, detail::host_copy(barrier)) : CL_SUCCESS;
    }

    /// Blocks on all ranks, and uses the source's count. Throws if a rank has failed or finalized.
    template <class T>
    void BroadcastValue(int count, T* data, int source) {
        static_assert(std::is_trivially_copyable<T>::value, "BroadcastValue sends bytes");
        broadcast(count, sizeof(T), data, source);
    }

    // Every OpenCL function, on each rank by itself. An object that OpenCL returns comes back through a first
    // parameter, and events are distCL_events.
#define DISTCL_LIST(...) __VA_ARGS__
#define CL_RETURNS_STATUS(name, parameters, arguments) cl_int name(DISTCL_LIST parameters, const init_list& ranks = {});
#define CL_RETURNS_OBJECT(type, name, parameters, arguments)                                                           \
    cl_int name(type* result, DISTCL_LIST parameters, /* NOLINT(bugprone-macro-parentheses) */                         \
                const init_list& ranks = {});
#define CL_RETURNS_POINTER(name, parameters, arguments) CL_RETURNS_OBJECT(void*, name, parameters, arguments)
#define CL_RETURNS_NOTHING CL_RETURNS_STATUS
#define CL_TAKES_NOTHING(name) cl_int name(const init_list& ranks = {});
#define cl_event distCL_event
#include "clfleet/entry_points.def"
#undef cl_event
#undef DISTCL_LIST

    // For events that the program owns itself. On a distCL_event, Retain and Release do nothing.
    cl_int CreateUserEvent(cl_event* result, cl_context context, const init_list& ranks = {});
    cl_int RetainEvent(cl_event event, const init_list& ranks = {});
    cl_int ReleaseEvent(cl_event event, const init_list& ranks = {});

    // Calls across ranks have this in place of OpenCL's wait list and event. `send` completes on the source once the
    // bytes have left, and `recv` on each target once they are in place.
#define DISTCL_ROUTE cl_uint wait_count, const distCL_event *wait, distCL_event *send, distCL_event *recv
#define DISTCL_TARGETS DISTCL_ROUTE, int source, const init_list &targets = {}

    // Write: from the source's copy of a barrier to each target's copy, and on to its buffer or image.
    // Read: from the source's buffer or image to its copy, and on to each target's copy.
    // Offsets, counts and pitches are in elements of T, which for an image is one pixel. The form that leaves out the
    // list deduces the source's type, so that a braced list is never taken for a source.
#define DISTCL_TRANSFERS(Verb, direction)                                                                              \
    template <class T>                                                                                                 \
    cl_int Enqueue##Verb##Buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t count, \
                                 data_barrier<T>* barrier, size_t barrier_offset, DISTCL_ROUTE, int source,            \
                                 const init_list& targets) {                                                           \
        return move_range(direction, buffer, blocking, offset, count, detail::host_copy(barrier), barrier_offset,      \
                          {queue, wait_count, wait, send, recv, source, targets});                                     \
    }                                                                                                                  \
    template <class T, class Rank, class = typename std::enable_if<std::is_convertible<Rank, int>::value>::type>       \
    cl_int Enqueue##Verb##Buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t count, \
                                 data_barrier<T>* barrier, size_t barrier_offset, DISTCL_ROUTE, Rank source) {         \
        return Enqueue##Verb##Buffer(queue, buffer, blocking, offset, count, barrier, barrier_offset, wait_count,      \
                                     wait, send, recv, static_cast<int>(source), init_list());                         \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    cl_int Enqueue##Verb##Buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t count, \
                                 data_barrier<T>* barrier, DISTCL_TARGETS) {                                           \
        return Enqueue##Verb##Buffer(queue, buffer, blocking, offset, count, barrier, 0, wait_count, wait, send, recv, \
                                     source, targets);                                                                 \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    cl_int Enqueue##Verb##BufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,                          \
                                     const size_t* buffer_origin, const size_t* barrier_origin, const size_t* region,  \
                                     size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t barrier_row_pitch,     \
                                     size_t barrier_slice_pitch, data_barrier<T>* barrier, DISTCL_TARGETS) {           \
        return move_box(direction, buffer, blocking, {buffer_origin, region, buffer_row_pitch, buffer_slice_pitch},    \
                        detail::host_copy(barrier), {barrier_origin, region, barrier_row_pitch, barrier_slice_pitch},  \
                        {queue, wait_count, wait, send, recv, source, targets});                                       \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    cl_int Enqueue##Verb##Image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,          \
                                const size_t* region, size_t row_pitch, size_t slice_pitch, data_barrier<T>* barrier,  \
                                size_t barrier_offset, DISTCL_TARGETS) {                                               \
        const size_t barrier_origin[] = {barrier_offset, 0, 0};                                                        \
        return move_pixels(direction, image, blocking, origin, detail::host_copy(barrier),                             \
                           {barrier_origin, region, row_pitch, slice_pitch},                                           \
                           {queue, wait_count, wait, send, recv, source, targets});                                    \
    }
    DISTCL_TRANSFERS(Read, detail::Direction::read)
    DISTCL_TRANSFERS(Write, detail::Direction::write)

    // From the source's `from` to each target's `to`, in each one's queue order and in OpenCL's units. Never block.
    cl_int EnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                             size_t bytes, DISTCL_TARGETS);
    cl_int EnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                                 const size_t* to_origin, const size_t* region, size_t from_row_pitch,
                                 size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, DISTCL_TARGETS);
    cl_int EnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                            const size_t* to_origin, const size_t* region, DISTCL_TARGETS);
    cl_int EnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                                    const size_t* region, size_t to_offset, DISTCL_TARGETS);
    cl_int EnqueueCopyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                    const size_t* to_origin, const size_t* region, DISTCL_TARGETS);

    // Fill each target's buffer or image with the source's pattern or colour, which is copied at once. Never block.
    cl_int EnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                             size_t offset, size_t bytes, DISTCL_TARGETS);
    cl_int EnqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                            const size_t* region, DISTCL_TARGETS);
#undef DISTCL_TRANSFERS
#undef DISTCL_TARGETS
#undef DISTCL_ROUTE

private:
    bool acts(const init_list& ranks) const;
    detail::Session& session() const;
    void broadcast(int count, size_t element_size, void* data, int source);
    cl_int synchronize(const detail::HostCopy& copy);
    static cl_int buffer_of(cl_mem* buffer, const detail::HostCopy& copy);
    cl_int move_range(detail::Direction direction, cl_mem buffer, cl_bool blocking, size_t offset, size_t count,
                      const detail::HostCopy& copy, size_t barrier_offset, const detail::Route& route);
    cl_int move_box(detail::Direction direction, cl_mem buffer, cl_bool blocking, const detail::Box& in_buffer,
                    const detail::HostCopy& copy, const detail::Box& in_barrier, const detail::Route& route);
    cl_int move_pixels(detail::Direction direction, cl_mem image, cl_bool blocking, const size_t* origin,
                       const detail::HostCopy& copy, const detail::Box& in_barrier, const detail::Route& route);

    std::shared_ptr<detail::Session> session_;
};

} // namespace distCL

#endif
