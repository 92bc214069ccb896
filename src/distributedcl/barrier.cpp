#include "distributedcl/barrier.hpp"

#include "device/sizes.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <xxhash.h>

namespace distCL {
namespace detail {

Barrier::Barrier(const std::shared_ptr<Session>& session, const BarrierOrder& order)
    : session_(session), members_(session->resolve(order.ranks)), element_size_(order.element_size), size_(order.size),
      granularity_(order.granularity) {
    if (order.granularity < 1 || order.size < 0 || order.size % order.granularity != 0)
        throw Error(fmt::format("a barrier cannot have {} elements in chunks of {}. The granularity must be at least "
                                "1, and the size a multiple of it.",
                                order.size, order.granularity));
    const std::array<std::uint64_t, 3> identity{XXH3_64bits(members_.data(), members_.size() * sizeof(Rank)),
                                                static_cast<std::uint64_t>(order.tag),
                                                session->count_barrier(members_, order.tag)};
    tag_ = 2 + 2 * static_cast<Tag>(XXH3_64bits(identity.data(), sizeof identity) >> 3);

    void* pages =
        mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        throw Error(fmt::format("rank {} has no host memory for a barrier of {}.", session->channel().rank(),
                                device::size_text(bytes())));
    pages_ = static_cast<std::byte*>(pages);
    session->barriers().insert(this);
}

Barrier::~Barrier() {
    const std::shared_ptr<Session> session = session_.lock();
    uses_.wait(session.get());
    if (session) {
        session->barriers().erase(this);
        session->channel().retire(tag());
        session->channel().retire(chunk_tag());
    }
    munmap(pages_, mapped_bytes());
}

std::shared_ptr<Session> Barrier::session() const {
    std::shared_ptr<Session> session = session_.lock();
    if (!session)
        throw Error("a barrier cannot move data after Finalize. Create a new one after the next Init.");
    return session;
}

void Barrier::require_member(Rank rank) const {
    if (!std::ranges::binary_search(members_, rank))
        throw Error(fmt::format("rank {} is not a member of the barrier. List the source and every target in "
                                "CreateBarrier.",
                                rank));
}

void Barrier::require_chunks(std::size_t first, std::size_t count) const {
    if (first > size_ || count > size_ - first)
        throw Error(
            fmt::format("{} elements at offset {} reach past the end of a barrier of {}.", count, first, size_));
    if (first % granularity_ != 0 || count % granularity_ != 0)
        throw Error(fmt::format("the offset {} and the count {} must be multiples of the barrier's granularity, {}.",
                                first, count, granularity_));
}

Barrier& barrier_of(const HostCopy& copy) {
    if (!copy.barrier)
        throw Error("this rank takes part in a call on a barrier that it has not created. Call CreateBarrier first.");
    return *copy.barrier;
}

BarrierParts make_barrier(const BarrierOrder& order) {
    const std::shared_ptr<Session> session = Session::current();
    if (!session)
        throw Error("a barrier can be created only between Init and Finalize.");
    const auto barrier = std::make_shared<Barrier>(session, order);
    return {barrier,      barrier->data(),   barrier->previous_data(),    barrier->members(),
            order.size,   order.granularity, static_cast<int>(order.tag), session->channel().rank(),
            order.context};
}

} // namespace detail

cl_int distributedCL::buffer_of(cl_mem* buffer, const detail::HostCopy& copy) {
    detail::Barrier& barrier = detail::barrier_of(copy);
    cl_int status = buffer ? CL_SUCCESS : CL_INVALID_VALUE;
    if (buffer && !barrier.buffer())
        barrier.buffer() =
            clfleet::device::Memory(clCreateBuffer(copy.context, CL_MEM_READ_WRITE, barrier.bytes(), nullptr, &status));
    if (buffer)
        *buffer = barrier.buffer().get();
    return status;
}

} // namespace distCL
