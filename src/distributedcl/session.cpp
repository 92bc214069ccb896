#include "distributedcl/session.hpp"

#include "distributedcl/barrier.hpp"
#include "transport/tracing.hpp"

#include <clfleet/settings.hpp>

#include <fmt/core.h>

#include <numeric>

namespace distCL {
namespace detail {
namespace {

// Transfers advance on a thread of ours, also while the program is in its own MPI calls. So have a plain MPI_Init in
// the program give MPI_THREAD_MULTIPLE, and keep hwloc from hiding its GPUs.
const bool mpi_prepared = setenv("OMPI_MPI_THREAD_LEVEL", "3", 0) == 0 &&
                          setenv("MPIR_CVAR_DEFAULT_THREAD_LEVEL", "MPI_THREAD_MULTIPLE", 0) == 0 &&
                          setenv("HWLOC_COMPONENTS", "-opencl", 0) == 0;

struct Shared {
    std::mutex mutex;
    std::weak_ptr<Session> session;
};

/// Never destroyed: static objects of the program may use it first and last.
Shared& shared() {
    static auto* const state = new Shared;
    return *state;
}

constexpr std::size_t most_copy_queues = 32;

} // namespace

std::shared_ptr<Session> Session::current() {
    const std::lock_guard lock(shared().mutex);
    return shared().session.lock();
}

std::shared_ptr<Session> Session::open() {
    std::shared_ptr<Session> session = current();
    if (!session) {
        session = std::make_shared<Session>();
        const auto settings = clfleet::Settings::from_environment();
        // These programs leave transfers pending on purpose.
        session->channel().set_patience(3 * std::chrono::seconds(settings.patience));
        transport::start_trace(session->channel(), settings);
        const std::lock_guard lock(shared().mutex);
        shared().session = session;
    }
    return session;
}

std::vector<Rank> Session::resolve(const init_list& ranks) const {
    std::vector<Rank> resolved(ranks);
    for (const Rank rank : resolved)
        channel_.require_rank(rank);
    std::ranges::sort(resolved);
    resolved.erase(std::unique(resolved.begin(), resolved.end()), resolved.end());
    if (resolved.empty()) {
        resolved.resize(channel_.size());
        std::iota(resolved.begin(), resolved.end(), 0);
    }
    return resolved;
}

std::uint64_t Session::count_barrier(const std::vector<Rank>& members, long long tag) {
    return barrier_counts_[{members, tag}]++;
}

device::Queue Session::copy_queue(cl_command_queue like, Direction direction) {
    const auto context = device::query<cl_context>(clGetCommandQueueInfo, like, CL_QUEUE_CONTEXT);
    const auto id = device::query<cl_device_id>(clGetCommandQueueInfo, like, CL_QUEUE_DEVICE);
    if (const auto known = copy_queues_.find({context, id, direction}); known != copy_queues_.end())
        return known->second;
    // Each keeps its context alive.
    if (copy_queues_.size() == most_copy_queues)
        copy_queues_.clear();
    cl_int status = CL_SUCCESS;
    const device::Queue queue(clCreateCommandQueue(context, id, 0, &status));
    device::check(status, "clCreateCommandQueue");
    return copy_queues_[{context, id, direction}] = queue;
}

Request Session::last_gate(cl_command_queue queue) {
    const std::lock_guard lock(mutex_);
    const auto known = gates_.find(queue);
    return known == gates_.end() || transport::is_done(known->second) ? nullptr : known->second;
}

void Session::add_gate(cl_command_queue queue, const Request& opener) {
    const std::lock_guard lock(mutex_);
    std::erase_if(gates_, [](const auto& gate) { return transport::is_done(gate.second); });
    gates_[queue] = opener;
}

void Session::explain(std::span<const Request> requests) {
    const auto failed = std::ranges::find_if(requests, transport::status_of);
    const std::lock_guard lock(mutex_);
    if (failed != requests.end() && !std::exchange(explained_, true))
        fmt::print(stderr, "distributedCL: a transfer of rank {} failed: {}\n", channel_.rank(),
                   transport::error_of(*failed));
}

void Session::defer_failure(const device::Queue& queue, cl_int status) {
    const std::lock_guard lock(mutex_);
    failures_.try_emplace(queue.get(), queue, status);
}

cl_int Session::take_failure(cl_command_queue queue) {
    const std::lock_guard lock(mutex_);
    const auto failure = failures_.extract(queue);
    return failure ? failure.mapped().second : CL_SUCCESS;
}

} // namespace detail

void distributedCL::Init(int* /*argc*/, char*** /*argv*/) {
    session_ = detail::Session::open();
    world_rank = session_->channel().rank();
    world_size = session_->channel().size();
    root_process = 0;
    tag_value = 0;
}

void distributedCL::Finalize() {
    const std::shared_ptr<detail::Session> session = std::move(session_);
    if (!session)
        return;
    session->channel().flush();
    for (detail::Barrier* barrier : session->barriers())
        barrier->uses().wait(session.get());
}

detail::Session& distributedCL::session() const {
    if (!session_)
        throw detail::Error("distributedCL cannot reach other ranks before Init or after Finalize.");
    return *session_;
}

bool distributedCL::acts(const init_list& ranks) const {
    if (world_size == 0)
        throw detail::Error("distributedCL does not know its rank yet. Call Init first.");
    bool listed = ranks.size() == 0;
    for (const int rank : ranks) {
        clfleet::transport::require_rank(rank, world_size);
        listed |= rank == world_rank;
    }
    return listed;
}

void distributedCL::broadcast(int count, size_t element_size, void* data, int source) {
    clfleet::transport::Channel& channel = session().channel();
    channel.broadcast(std::as_writable_bytes(std::span(&count, 1)), source);
    if (count < 0)
        throw detail::Error(fmt::format("BroadcastValue was given a count of {} on rank {}.", count, source));
    channel.broadcast({static_cast<std::byte*>(data), count * element_size}, source);
}

} // namespace distCL
