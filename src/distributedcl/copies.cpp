// Copies and fills across ranks: from one rank's device, or its pattern, to other ranks' devices.

#include "distributedcl/command.hpp"
#include "distributedcl/events.hpp"

#include <cstring>

namespace distCL {

using namespace detail;

namespace {

/// The call as it would be on the source alone, with its event.
using LocalCall = std::function<cl_int(distCL_event*)>;

/// What one end of a copy settles with a peer beforehand, and what that adds to their transfer.
using Handshake = std::function<Side(Command&, Rank peer)>;

Side no_handshake(Command& /*command*/, Rank /*peer*/) {
    return {};
}

// Between an image and a buffer, only the image's rank knows how many bytes the pixels take.

Handshake tell_size(cl_mem image, const size_t* region) {
    return [=](Command& command, Rank peer) {
        const auto size = std::make_shared<std::size_t>();
        command.require([&] { *size = image_bytes(image, region); });
        command.keep(size);
        command.send(peer, Session::copy_tag,
                     command.on_host(reinterpret_cast<std::byte*>(size.get()), {{0, sizeof *size}}));
        return Side();
    };
}

Handshake learn_size(cl_mem buffer, size_t offset) {
    return [=](Command& command, Rank peer) {
        const auto size = std::make_shared<std::size_t>();
        command.keep(size);
        const Request told = command.receive(
            peer, Session::copy_tag, command.on_host(reinterpret_cast<std::byte*>(size.get()), {{0, sizeof *size}}));
        return Side{
            {}, {.needs = {told}, .late_strips = [=] { return DeviceRegion::of_range(buffer, offset, *size).strips; }}};
    };
}

struct Targets {
    bool is_source;
    bool is_target;
    /// All but the source.
    std::vector<Rank> remote;

    Targets(Session& session, const Route& route) : remote(session.resolve(route.targets)) {
        session.channel().require_rank(route.source);
        is_source = session.channel().rank() == route.source;
        is_target = std::ranges::binary_search(remote, session.channel().rank());
        std::erase(remote, route.source);
    }
};

/// The source's part: its own call if it is a target, and a send of `side` to each of the others.
cl_int distribute(Session& session, const Route& route, const Targets& targets, const LocalCall& local,
                  const std::function<Side(Command&)>& side, const Handshake& handshake = no_handshake) {
    if (targets.remote.empty()) {
        const cl_int status = local(route.recv);
        if (status == CL_SUCCESS && route.send)
            *route.send = {};
        return status;
    }
    // Before the local call, whose event may replace one in the wait list.
    Command command(session, route, false);
    const cl_int local_status = targets.is_target ? local(route.recv) : CL_SUCCESS;
    const Side from = side(command);
    std::vector<Request> sends;
    for (const Rank target : targets.remote) {
        Side to_target = from;
        join(to_target, handshake(command, target));
        sends.push_back(command.send(target, Session::copy_tag, to_target));
    }
    if (from.endpoint.buffer)
        command.hold_queue(sends, route.send != nullptr);
    command.signal(route.send, {sends});
    const cl_int status = command.finish();
    return status == CL_SUCCESS ? local_status : status;
}

/// A target's part. `write` returns the request that ends with the device's write.
cl_int collect(Session& session, const Route& route, const std::function<Request(Command&)>& write) {
    Command command(session, route, false);
    const Request written = write(command);
    command.hold_queue({written}, route.recv != nullptr);
    command.signal(route.recv, {{written}});
    return command.finish();
}

cl_int copy(Session& session, const Route& route, const RegionMaker& from, const RegionMaker& to,
            const LocalCall& local, const Handshake& on_source = no_handshake,
            const Handshake& on_target = no_handshake) {
    const Targets targets(session, route);
    if (targets.is_source)
        return distribute(
            session, route, targets, local, [&](Command& command) { return command.read(from); }, on_source);
    if (!targets.is_target)
        return CL_SUCCESS;
    return collect(session, route, [&](Command& command) {
        return command.write(route.source, Session::copy_tag, to, on_target(command, route.source));
    });
}

/// The largest that OpenCL allows.
using Pattern = std::array<std::byte, 128>;

/// `prepare` checks a target's arguments, and returns its fill command for a pattern that is yet to come.
cl_int fill(Session& session, const Route& route, const void* given, std::size_t size,
            const std::function<Command::Enqueue(const void*)>& prepare, const LocalCall& local) {
    const Targets targets(session, route);
    const auto pattern = std::make_shared<Pattern>();
    const auto side = [&](Command& command) {
        command.keep(pattern);
        return command.on_host(pattern->data(), {{0, std::min(size, pattern->size())}});
    };
    const bool is_valid = size > 0 && size <= pattern->size() && (given || !targets.is_source);
    const auto check = [&] { device::check(is_valid ? CL_SUCCESS : CL_INVALID_VALUE, "the check of a fill pattern"); };
    if (targets.is_source) {
        if (is_valid)
            std::memcpy(pattern->data(), given, size);
        return distribute(session, route, targets, local, [&](Command& command) {
            command.require(check);
            return side(command);
        });
    }
    if (!targets.is_target)
        return CL_SUCCESS;
    return collect(session, route, [&](Command& command) {
        Command::Enqueue enqueue;
        command.require([&] {
            check();
            enqueue = prepare(pattern->data());
        });
        return command.run({command.receive(route.source, Session::copy_tag, side(command))}, enqueue);
    });
}

} // namespace

cl_int distributedCL::EnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                        size_t to_offset, size_t bytes, cl_uint wait_count, const distCL_event* wait,
                                        distCL_event* send, distCL_event* recv, int source, const init_list& targets) {
    return copy(
        session(), {queue, wait_count, wait, send, recv, source, targets},
        [&] { return DeviceRegion::of_range(from, from_offset, bytes); },
        [&] { return DeviceRegion::of_range(to, to_offset, bytes); },
        [&](distCL_event* event) {
            return EnqueueCopyBuffer(queue, from, to, from_offset, to_offset, bytes, wait_count, wait, event);
        });
}

cl_int distributedCL::EnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                                            const size_t* to_origin, const size_t* region, size_t from_row_pitch,
                                            size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                                            cl_uint wait_count, const distCL_event* wait, distCL_event* send,
                                            distCL_event* recv, int source, const init_list& targets) {
    const Box from_box{from_origin, region, from_row_pitch, from_slice_pitch};
    const Box to_box{to_origin, region, to_row_pitch, to_slice_pitch};
    return copy(
        session(), {queue, wait_count, wait, send, recv, source, targets},
        [&] { return DeviceRegion::of_box(from, from_box, 1); }, [&] { return DeviceRegion::of_box(to, to_box, 1); },
        [&](distCL_event* event) {
            return EnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row_pitch,
                                         from_slice_pitch, to_row_pitch, to_slice_pitch, wait_count, wait, event);
        });
}

cl_int distributedCL::EnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                                       const size_t* to_origin, const size_t* region, cl_uint wait_count,
                                       const distCL_event* wait, distCL_event* send, distCL_event* recv, int source,
                                       const init_list& targets) {
    return copy(
        session(), {queue, wait_count, wait, send, recv, source, targets},
        [&] { return DeviceRegion::of_image(from, from_origin, region); },
        [&] { return DeviceRegion::of_image(to, to_origin, region); },
        [&](distCL_event* event) {
            return EnqueueCopyImage(queue, from, to, from_origin, to_origin, region, wait_count, wait, event);
        });
}

cl_int distributedCL::EnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem from, cl_mem to,
                                               const size_t* from_origin, const size_t* region, size_t to_offset,
                                               cl_uint wait_count, const distCL_event* wait, distCL_event* send,
                                               distCL_event* recv, int source, const init_list& targets) {
    return copy(
        session(), {queue, wait_count, wait, send, recv, source, targets},
        [&] { return DeviceRegion::of_image(from, from_origin, region); },
        [&] { return DeviceRegion::of_range(to, to_offset, 0); },
        [&](distCL_event* event) {
            return EnqueueCopyImageToBuffer(queue, from, to, from_origin, region, to_offset, wait_count, wait, event);
        },
        tell_size(from, region), learn_size(to, to_offset));
}

cl_int distributedCL::EnqueueCopyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                               const size_t* to_origin, const size_t* region, cl_uint wait_count,
                                               const distCL_event* wait, distCL_event* send, distCL_event* recv,
                                               int source, const init_list& targets) {
    return copy(
        session(), {queue, wait_count, wait, send, recv, source, targets},
        [&] { return DeviceRegion::of_range(from, from_offset, 0); },
        [&] { return DeviceRegion::of_image(to, to_origin, region); },
        [&](distCL_event* event) {
            return EnqueueCopyBufferToImage(queue, from, to, from_offset, to_origin, region, wait_count, wait, event);
        },
        learn_size(from, from_offset), tell_size(to, region));
}

cl_int distributedCL::EnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                                        size_t offset, size_t bytes, cl_uint wait_count, const distCL_event* wait,
                                        distCL_event* send, distCL_event* recv, int source, const init_list& targets) {
    const auto prepare = [&](const void* arrived) -> Command::Enqueue {
        (void)DeviceRegion::of_range(buffer, offset, bytes);
        return [=, kept = device::Memory::share(buffer)](cl_command_queue copy_queue, cl_event* event) {
            return clEnqueueFillBuffer(copy_queue, kept.get(), arrived, pattern_size, offset, bytes, 0, nullptr, event);
        };
    };
    return fill(session(), {queue, wait_count, wait, send, recv, source, targets}, pattern, pattern_size, prepare,
                [&](distCL_event* event) {
                    return EnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, bytes, wait_count, wait,
                                             event);
                });
}

cl_int distributedCL::EnqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                                       const size_t* region, cl_uint wait_count, const distCL_event* wait,
                                       distCL_event* send, distCL_event* recv, int source, const init_list& targets) {
    const auto prepare = [&](const void* arrived) -> Command::Enqueue {
        const DeviceRegion pixels = DeviceRegion::of_image(image, origin, region);
        return [=, kept = device::Memory::share(image)](cl_command_queue copy_queue, cl_event* event) {
            return clEnqueueFillImage(copy_queue, kept.get(), arrived, pixels.origin.data(), pixels.extent.data(), 0,
                                      nullptr, event);
        };
    };
    return fill(session(), {queue, wait_count, wait, send, recv, source, targets}, color, sizeof(cl_float4), prepare,
                [&](distCL_event* event) {
                    return EnqueueFillImage(queue, image, color, origin, region, wait_count, wait, event);
                });
}

} // namespace distCL
