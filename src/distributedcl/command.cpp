#include "distributedcl/command.hpp"

#include "device/wait.hpp"
#include "distributedcl/events.hpp"
#include "transport/strip_cursor.hpp"

namespace distCL::detail {
namespace {

/// A larger transfer waits for its queue before it starts, or its chunks would pile up behind a kernel.
constexpr std::size_t largest_unmarked = 1 << 20;

} // namespace

Command::Command(Session& session, const Route& route, bool waits, cl_context context)
    : session_(session), queue_(route.queue), context_(context), waits_(waits),
      alone_(waits && session.channel().is_idle()) {
    require([&] { wait_list_ = submit(flatten(route.wait_count, route.wait)); });
}

void Command::require(const std::function<void()>& check) {
    attempt(check);
    fails_on_host_ = failure_ != nullptr;
}

void Command::attempt(const std::function<void()>& check) {
    try {
        check();
    } catch (const device::OpenClError&) {
        if (!failure_)
            failure_ = transport::failed_request(std::current_exception());
    }
}

device::Event Command::user_event() {
    if (!context_)
        context_ = device::query<cl_context>(clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT);
    cl_int status = CL_SUCCESS;
    device::Event event(clCreateUserEvent(context_, &status));
    device::check(status, "clCreateUserEvent");
    return event;
}

void Command::enter_queue(Direction direction, std::size_t size) {
    if (copy_queue_)
        return;
    context_ = device::query<cl_context>(clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT);
    const bool uses_own_queue = alone_ && is_in_order(queue_);
    if (!uses_own_queue || size > largest_unmarked)
        marker_ = device::mark(queue_);
    // The marker says as much, but a request need not be polled.
    earlier_gate_ = session_.last_gate(queue_);
    copy_queue_ = uses_own_queue ? device::Queue::share(queue_) : session_.copy_queue(queue_, direction);
}

Side Command::on_host(std::byte* data, Strips strips) const {
    Side side{{.host = data, .strips = std::move(strips), .after = wait_list_}};
    if (fails_on_host_)
        side.terms.needs.push_back(failure_);
    return side;
}

Side Command::in_queue(cl_mem buffer, Strips strips) const {
    if (failure_)
        return {{}, {.needs = {failure_}}};
    Side side{{.buffer = buffer, .queue = copy_queue_.get(), .strips = std::move(strips), .after = wait_list_}};
    side.endpoint.after.push_back(marker_);
    if (earlier_gate_)
        side.terms.follows.push_back(earlier_gate_);
    return side;
}

cl_mem Command::scratch(std::size_t size) {
    cl_int status = CL_SUCCESS;
    const auto buffer = std::make_shared<device::Memory>(clCreateBuffer(context_, 0, size, nullptr, &status));
    device::check(status, "clCreateBuffer");
    keep(buffer);
    return buffer->get();
}

Side Command::read(const RegionMaker& make) {
    DeviceRegion region;
    cl_mem buffer = nullptr;
    attempt([&] { buffer = open(region = make(), Direction::read); });
    Side side = in_queue(buffer, region.strips);
    if (region.is_image)
        side.terms.needs.push_back(run({}, [region, buffer](cl_command_queue queue, cl_event* event) {
            return clEnqueueCopyImageToBuffer(queue, region.memory, buffer, region.origin.data(), region.extent.data(),
                                              0, 0, nullptr, event);
        }));
    return side;
}

Request Command::write(Rank peer, Tag tag, const RegionMaker& make, const Side& more) {
    DeviceRegion region;
    cl_mem buffer = nullptr;
    attempt([&] { buffer = open(region = make(), Direction::write); });
    Side side = in_queue(buffer, region.strips);
    join(side, more);
    Request arrival = receive(peer, tag, side);
    if (!region.is_image)
        return arrival;
    return run({arrival}, [region, buffer](cl_command_queue queue, cl_event* event) {
        return clEnqueueCopyBufferToImage(queue, buffer, region.memory, 0, region.origin.data(), region.extent.data(),
                                          0, nullptr, event);
    });
}

// The pixels of an image pass through a scratch buffer.
cl_mem Command::open(const DeviceRegion& region, Direction direction) {
    const std::size_t size = transport::total_size(region.strips);
    enter_queue(direction, size);
    if (device::query<cl_context>(clGetMemObjectInfo, region.memory, CL_MEM_CONTEXT) != context_)
        throw device::OpenClError(CL_INVALID_CONTEXT, "the check that a transfer's memory and queue share a context");
    if (!waits_)
        keep(std::make_shared<device::Memory>(device::Memory::share(region.memory)));
    return region.is_image ? scratch(size) : region.memory;
}

Request Command::run(const std::vector<Request>& needs, Enqueue enqueue) {
    attempt([&] { enter_queue(Direction::write, 0); });
    Side side = in_queue(nullptr, {});
    join(side, {{}, {needs}});
    auto action = [queue = copy_queue_, enqueue = std::move(enqueue)](cl_int status) {
        device::Event event;
        if (status == CL_SUCCESS) {
            device::check(enqueue(queue.get(), event.out()), "a copy or fill for a transfer");
            device::check(clFlush(queue.get()), "clFlush");
        }
        return event;
    };
    return requests_.emplace_back(session_.channel().then(side.endpoint.after, side.terms, std::move(action)));
}

Request Command::send(Rank peer, Tag tag, const Side& from) {
    return requests_.emplace_back(session_.channel().send(peer, tag, from.endpoint, from.terms));
}

Request Command::receive(Rank peer, Tag tag, const Side& to) {
    return requests_.emplace_back(session_.channel().receive(peer, tag, to.endpoint, to.terms));
}

void Command::hold_queue(const std::vector<Request>& requests, bool reported) {
    if (waits_ || failure_)
        return;
    attempt([&] {
        const device::Event gate = user_event();
        const auto open_gate = [&session = session_, requests, reported, gate,
                                queue = device::Queue::share(queue_)](cl_int status) {
            session.explain(requests);
            if (status != CL_SUCCESS && !reported)
                session.defer_failure(queue, status);
            end_user_event(gate, CL_COMPLETE);
            return device::Event();
        };
        cl_event handle = gate.get();
        const cl_int status = clEnqueueBarrierWithWaitList(queue_, 1, &handle, nullptr);
        // Even if that failed: a driver may wait for every user event when its context is released.
        session_.add_gate(queue_, session_.channel().then({}, {requests}, open_gate));
        device::check(status, "clEnqueueBarrierWithWaitList");
    });
}

void Command::signal(distCL_event* event, const transport::Terms& terms) {
    if (!event || failure_)
        return;
    attempt([&] {
        const device::Event outcome = user_event();
        requests_.push_back(complete_after(session_, terms, outcome));
        *event = group_of(outcome);
    });
}

cl_int Command::finish() {
    if (failure_)
        session_.explain({&failure_, 1});
    if (waits_) {
        const cl_int status = settle(session_, requests_);
        if (failure_ || status != CL_SUCCESS)
            return failure_ ? transport::status_of(failure_) : status;
        return copy_queue_ ? session_.take_failure(queue_) : CL_SUCCESS;
    }
    if (copy_queue_ || !kept_.empty())
        (void)session_.channel().then(
            {}, {requests_}, [queue = copy_queue_, kept = std::move(kept_)](cl_int) { return device::Event(); });
    session_.channel().continue_in_background();
    return failure_ ? transport::status_of(failure_) : CL_SUCCESS;
}

void join(Side& side, const Side& more) {
    const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
    append(side.endpoint.after, more.endpoint.after);
    append(side.terms.needs, more.terms.needs);
    append(side.terms.follows, more.terms.follows);
    side.terms.late_strips = more.terms.late_strips;
    if (more.endpoint.host)
        side.endpoint.mirror = more.endpoint.host + more.endpoint.strips.front().offset;
}

} // namespace distCL::detail
