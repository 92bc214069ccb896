// The global names of distributedCL.h, which programs include instead of this file. C++11.
#pragma once

#include "../clfleet/opencl.hpp"

#include <initializer_list>
#include <memory>
#include <vector>

typedef std::initializer_list<int> init_list;

/// A group of this rank's events, which copies share and the last one releases. An empty group counts as complete.
class distCL_event {
public:
    int size = 0;
    std::shared_ptr<cl_event>* events = nullptr;

    distCL_event() {}
    /// Borrows an event that the program owns.
    distCL_event(cl_event event) : distCL_event(std::make_shared<cl_event>(event)) {}
    explicit distCL_event(const std::shared_ptr<cl_event>& event) : storage_(1, event) { point_at_storage(); }
    distCL_event(const distCL_event& other) { *this = other; }
    distCL_event& operator=(const distCL_event& other) {
        if (this != &other) {
            storage_.assign(other.events, other.events + other.size);
            point_at_storage();
        }
        return *this;
    }

private:
    void point_at_storage() {
        size = static_cast<int>(storage_.size());
        events = storage_.data();
    }

    std::vector<std::shared_ptr<cl_event>> storage_;
};

namespace distCL {
namespace detail {

class Barrier;

const long long no_tag = 1LL << 32;

struct BarrierOrder {
    init_list ranks;
    size_t element_size;
    int size;
    int granularity;
    /// An int, or `no_tag`.
    long long tag;
    cl_context context;
};

/// A new barrier, and the values of its public members.
struct BarrierParts {
    std::shared_ptr<Barrier> barrier;
    void* data;
    void* previous_data;
    std::vector<int> members;
    int size;
    int granularity;
    int tag;
    int rank;
    cl_context context;
};
BarrierParts make_barrier(const BarrierOrder& order);

/// This rank's copy of a barrier; all null if it has none.
struct HostCopy {
    Barrier* barrier;
    void* data;
    cl_context context;
};
void send_chunks(const HostCopy& copy, const cl_event* after, const cl_event* done, int target, int first, int count);
void send_chunks(const HostCopy& copy, const cl_event* after, const cl_event* done, int target,
                 const std::vector<int>& chunks);
void receive_chunks(const HostCopy& copy, const cl_event* done, int source);

} // namespace detail
} // namespace distCL

/// A host array with a copy on each member rank. Copies of this object share one array, and the last one to go waits
/// for the array's pending transfers.
template <class T>
class data_barrier {
    typedef std::shared_ptr<cl_event> Event;

public:
    T* data = nullptr;
    /// The contents as of the last SynchronizeBarrier.
    T* previous_data = nullptr;
    int data_size = 0;
    int chunk_size = 0;
    int number_chunks = 0;
    std::vector<int> shared_machine_list;
    int machine_id = 0;
    int message_tag = 0;
    cl_context context = nullptr;

    data_barrier() {}
    /// Has members, but no array.
    data_barrier(const init_list& ranks) : shared_machine_list(ranks) {}
    /// The k-th barrier with these ranks and this tag is the same barrier on all of them. The rank is MPI's.
    data_barrier(const init_list& ranks, int size, int granularity, int tag, int /*rank*/, cl_context in_context)
        : data_barrier(distCL::detail::make_barrier({ranks, sizeof(T), size, granularity, tag, in_context})) {}
    explicit data_barrier(const distCL::detail::BarrierParts& parts)
        : data(static_cast<T*>(parts.data)), previous_data(static_cast<T*>(parts.previous_data)), data_size(parts.size),
          chunk_size(parts.granularity), number_chunks(parts.size / parts.granularity),
          shared_machine_list(parts.members), machine_id(parts.rank), message_tag(parts.tag), context(parts.context),
          barrier_(parts.barrier) {}
    data_barrier(const data_barrier&) = default;
    data_barrier& operator=(const data_barrier&) = default;
    virtual ~data_barrier() = default;

    // These return at once, and later set the status of the caller's user event `done`. A send meets the target's
    // `receive_data` in call order, and decides which chunks it gets.
    void send_data(const Event& done, int target, int first_chunk, int chunks) {
        send_data(Event(), done, target, first_chunk, chunks);
    }
    void send_data(const Event& after, const Event& done, int target, int first_chunk, int chunks) {
        distCL::detail::send_chunks(host_copy(), after.get(), done.get(), target, first_chunk, chunks);
    }
    void send_data(const Event& done, int target, const std::vector<int>& chunk_ids) {
        send_data(Event(), done, target, chunk_ids);
    }
    void send_data(const Event& after, const Event& done, int target, const std::vector<int>& chunk_ids) {
        distCL::detail::send_chunks(host_copy(), after.get(), done.get(), target, chunk_ids);
    }
    void receive_data(const Event& done, int source) {
        distCL::detail::receive_chunks(host_copy(), done.get(), source);
    }

    /// For the library.
    distCL::detail::HostCopy host_copy() const { return {barrier_.get(), data, context}; }

private:
    std::shared_ptr<distCL::detail::Barrier> barrier_;
};

namespace distCL {
namespace detail {

template <class T>
HostCopy host_copy(const data_barrier<T>* barrier) {
    return barrier ? barrier->host_copy() : HostCopy();
}

} // namespace detail
} // namespace distCL
