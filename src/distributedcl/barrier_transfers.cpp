// Reads and writes: between devices and the copies of a barrier.

#include "distributedcl/command.hpp"
#include "distributedcl/events.hpp"

#include <fmt/core.h>

namespace distCL {
namespace detail {
namespace {

/// Up to this many targets get their data from the source itself. More form a tree, and pass it on.
constexpr std::size_t fan_out = 4;
/// Above these, a GPU copies faster through our pinned memory than to the barrier's ordinary pages. A non-blocking call
/// must also pay for a gate.
constexpr std::size_t largest_direct_blocking = 16 << 10;
constexpr std::size_t largest_direct_nonblocking = 256 << 10;

/// This rank's place among the source and the targets.
struct Part {
    bool is_source = false;
    bool is_target = false;
    /// Whom it receives from, unless it is the source, and whom it sends to.
    Rank parent = 0;
    std::vector<Rank> children;

    [[nodiscard]] bool takes_part() const { return is_source || is_target; }
};

bool is_listed(Rank rank, const Route& route) {
    return rank == route.source || std::ranges::find(route.targets, rank) != route.targets.end();
}

/// Checks the route, on every rank that calls.
Part find_part(Session& session, const HostCopy& copy, const Route& route) {
    const Rank me = session.channel().rank();
    session.channel().require_rank(route.source);
    for (const Rank target : route.targets)
        session.channel().require_rank(target);
    // A rank outside a barrier need not have created it.
    if (!copy.barrier && !is_listed(me, route))
        return {};
    const Barrier& barrier = barrier_of(copy);
    (void)barrier.session();
    barrier.require_member(route.source);
    for (const Rank target : route.targets)
        barrier.require_member(target);

    std::vector<Rank> tree = route.targets.size() == 0 ? barrier.members() : session.resolve(route.targets);
    Part part{me == route.source, std::ranges::binary_search(tree, me)};
    std::erase(tree, route.source);
    tree.insert(tree.begin(), route.source);
    const std::size_t place = std::ranges::find(tree, me) - tree.begin();
    if (place > 0 && place < tree.size())
        part.parent = tree[(place - 1) / fan_out];
    for (std::size_t child = fan_out * place + 1; child <= fan_out * (place + 1) && child < tree.size(); ++child)
        part.children.push_back(tree[child]);
    return part;
}

class BarrierTransfer {
public:
    BarrierTransfer(Session& session, const Route& route, const Part& part, const HostCopy& copy, Strips strips,
                    bool waits)
        : command_(session, route, waits, copy.context), route_(route), part_(part), barrier_(*copy.barrier),
          me_(session.channel().rank()), data_(static_cast<std::byte*>(copy.data)), strips_(std::move(strips)),
          span_(Span::around(strips_)), waits_(waits) {}

    cl_int read(const RegionMaker& region) {
        if (!part_.is_source) {
            const Request arrival = fill_copy(part_.parent);
            command_.signal(route_.recv, {{arrival}, pass_on({arrival})});
            return command_.finish();
        }
        Side from = command_.read(region);
        if (can_mirror() && part_.children.size() == 1) {
            join(from, own_copy(Use::writes));
            const Request sent = command_.send(part_.children.front(), barrier_.tag(), from);
            signal_sent({sent});
            command_.signal(route_.recv, {{sent}});
            return command_.finish();
        }
        const Request arrival = fill_copy(me_);
        const Request departure = command_.send(me_, barrier_.tag(), from);
        command_.hold_queue({departure, arrival}, route_.recv != nullptr);
        signal_sent(pass_on({arrival}));
        command_.signal(route_.recv, {{arrival}});
        return command_.finish();
    }

    cl_int write(const RegionMaker& region) {
        if (!part_.is_source && part_.children.empty() && can_mirror()) {
            const Request written = command_.write(part_.parent, barrier_.tag(), region, own_copy(Use::writes));
            command_.signal(route_.recv, {{written}});
            return command_.finish();
        }
        std::vector<Request> arrival;
        if (!part_.is_source)
            arrival.push_back(fill_copy(part_.parent));
        const std::vector<Request> sends = pass_on(arrival);
        if (part_.is_target) {
            const Request written = command_.write(me_, barrier_.tag(), region);
            send_copy(me_, arrival);
            command_.hold_queue({written}, route_.recv != nullptr);
            command_.signal(route_.recv, {{written}, part_.is_source ? std::vector<Request>() : sends});
        }
        if (part_.is_source)
            signal_sent(sends);
        return command_.finish();
    }

private:
    /// One transfer can serve both the device and this rank's copy, at the price of tying the two together.
    [[nodiscard]] bool can_mirror() const {
        return command_.is_alone() && strips_.size() == 1 && strips_.front().count == 1;
    }

    Side own_copy(Use use) {
        Side side = command_.on_host(data_, strips_);
        barrier_.uses().order(span_, use, side);
        return side;
    }

    Request record(Use use, Request request) {
        if (!waits_)
            barrier_.uses().add(span_, use, request);
        return request;
    }

    Request fill_copy(Rank from) {
        return record(Use::writes, command_.receive(from, barrier_.tag(), own_copy(Use::writes)));
    }

    Request send_copy(Rank to, const std::vector<Request>& needs) {
        Side side = own_copy(Use::reads);
        join(side, {{}, {needs}});
        return record(Use::reads, command_.send(to, barrier_.tag(), side));
    }

    std::vector<Request> pass_on(const std::vector<Request>& needs) {
        std::vector<Request> sends;
        for (const Rank child : part_.children)
            sends.push_back(send_copy(child, needs));
        return sends;
    }

    void signal_sent(const std::vector<Request>& sends) {
        if (!sends.empty())
            command_.signal(route_.send, {sends});
        else if (route_.send)
            *route_.send = {};
    }

    Command command_;
    const Route& route_;
    const Part& part_;
    Barrier& barrier_;
    Rank me_;
    std::byte* data_;
    Strips strips_;
    Span span_;
    bool waits_;
};

cl_int transfer(Session& session, Direction direction, bool blocking, const Route& route, const Part& part,
                const HostCopy& copy, Strips strips, const RegionMaker& region) {
    // Without the event, the program could not learn when the array is its own again.
    const bool waits = blocking || (part.is_source ? !part.children.empty() && !route.send
                                                   : direction == Direction::read && !route.recv);
    BarrierTransfer transfer(session, route, part, copy, std::move(strips), waits);
    return direction == Direction::read ? transfer.read(region) : transfer.write(region);
}

/// A blocking call does not go to a GPU's driver while transfers are pending: it would spin behind their gates.
bool suits_driver(Session& session, const Route& route, bool blocking, std::size_t size) {
    if (blocking ? size <= largest_direct_blocking && session.channel().is_idle() : size <= largest_direct_nonblocking)
        return true;
    cl_device_id id = nullptr;
    cl_device_type type = 0;
    return clGetCommandQueueInfo(route.queue, CL_QUEUE_DEVICE, sizeof id, &id, nullptr) == CL_SUCCESS &&
           clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, nullptr) == CL_SUCCESS && type == CL_DEVICE_TYPE_CPU;
}

/// A transfer that stays on its rank, as one OpenCL command.
cl_int copy_directly(Session& session, Direction direction, cl_mem buffer, cl_bool blocking, std::size_t offset,
                     const HostCopy& copy, Span span, const Route& route) {
    const std::vector<cl_event> waits = flatten(route.wait_count, route.wait);
    if (has_failed(waits))
        return failed_wait;
    device::Event event;
    const auto enqueue = [&](auto function) {
        return function(route.queue, buffer, blocking, offset, span.end - span.begin,
                        static_cast<std::byte*>(copy.data) + span.begin, static_cast<cl_uint>(waits.size()),
                        waits.empty() ? nullptr : waits.data(), route.recv || !blocking ? event.out() : nullptr);
    };
    const bool reads = direction == Direction::read;
    if (const cl_int status = reads ? enqueue(clEnqueueReadBuffer) : enqueue(clEnqueueWriteBuffer))
        return status;
    if (!blocking)
        copy.barrier->uses().add(span, reads ? Use::writes : Use::reads, event, route.queue);
    if (route.send)
        *route.send = {};
    if (route.recv)
        *route.recv = group_of(std::move(event));
    return blocking ? session.take_failure(route.queue) : CL_SUCCESS;
}

cl_int transfer_box(Session& session, Direction direction, bool blocking, const HostCopy& copy, const Box& box,
                    const Route& route, const RegionMaker& region) {
    const Part part = find_part(session, copy, route);
    if (!copy.barrier)
        return CL_SUCCESS;
    const Barrier& barrier = *copy.barrier;
    std::optional<Strips> strips = strips_of(box, barrier.element_size(), barrier.bytes());
    if (!strips)
        throw Error(fmt::format("a rectangle is empty, wider than its pitch, or reaches past the end of its barrier of "
                                "{} elements. Origins, regions and pitches count elements.",
                                barrier.bytes() / barrier.element_size()));
    return part.takes_part() ? transfer(session, direction, blocking, route, part, copy, std::move(*strips), region)
                             : CL_SUCCESS;
}

} // namespace
} // namespace detail

using namespace detail;

cl_int distributedCL::move_range(Direction direction, cl_mem buffer, cl_bool blocking, size_t offset, size_t count,
                                 const HostCopy& copy, size_t barrier_offset, const Route& route) {
    const Part part = find_part(session(), copy, route);
    if (copy.barrier)
        copy.barrier->require_chunks(barrier_offset, count);
    if (!copy.barrier || !part.takes_part())
        return CL_SUCCESS;
    const std::size_t unit = copy.barrier->element_size();
    const std::size_t size = count * unit;
    const std::size_t start = times(offset, unit);
    const Span span{barrier_offset * unit, barrier_offset * unit + size};
    if (part.is_source && part.children.empty() && size > 0 && start < start + size &&
        suits_driver(session(), route, blocking, size) &&
        copy.barrier->uses().allow_direct(span, direction == Direction::read ? Use::writes : Use::reads, route.queue,
                                          blocking))
        return copy_directly(session(), direction, buffer, blocking, start, copy, span, route);
    return transfer(session(), direction, blocking, route, part, copy, {{span.begin, size}},
                    [&] { return DeviceRegion::of_range(buffer, start, size); });
}

cl_int distributedCL::move_box(Direction direction, cl_mem buffer, cl_bool blocking, const Box& in_buffer,
                               const HostCopy& copy, const Box& in_barrier, const Route& route) {
    return transfer_box(session(), direction, blocking, copy, in_barrier, route,
                        [&] { return DeviceRegion::of_box(buffer, in_buffer, copy.barrier->element_size()); });
}

cl_int distributedCL::move_pixels(Direction direction, cl_mem image, cl_bool blocking, const size_t* origin,
                                  const HostCopy& copy, const Box& in_barrier, const Route& route) {
    return transfer_box(session(), direction, blocking, copy, in_barrier, route, [&] {
        return DeviceRegion::of_image(image, origin, in_barrier.region, copy.barrier->element_size());
    });
}

} // namespace distCL
