#include "transport/exchange.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <bit>

namespace clfleet::transport {
namespace {

/// Over a network an offer costs a round trip, which deep halos on a slow link cannot afford.
constexpr std::size_t network_eager_limit = 1 << 20;
/// Up to this a payload passes through MPI as quickly as through the window.
constexpr std::size_t tiny_size = 512;
/// Bounds what a sender that runs ahead can pile up at its receiver.
constexpr std::size_t unconfirmed_limit = 8 << 20;
constexpr std::size_t message_overhead = 512;

/// The first chunk's copy out and the last one's copy in overlap nothing, so a transfer has at least several.
/// A device's bus is fastest with smaller chunks than a crew of threads is.
std::size_t chunk_size(const Place& from) {
    const bool only_device_copies = from.context && !from.endpoint.mirror;
    return std::clamp(std::bit_ceil(from.size / 8), SharedWindow::small_size,
                      SharedWindow::large_size / (only_device_copies ? 2 : 1));
}

/// Many transfers at once overlap each other, and would pin too much if each went deep.
std::size_t pipeline_depth(std::size_t transfers) {
    return transfers > 16 ? 1 : 4;
}

Header header_of(const Transfer& transfer, Kind kind) {
    return {.kind = kind,
            .tag = transfer.key.tag,
            .sequence = transfer.key.sequence,
            .total = transfer.size,
            .stamp = transfer.stamp};
}

} // namespace

void Exchange::tell(Transfer& transfer, Kind kind) {
    Message message{transfer.key.peer, header_of(transfer, kind)};
    if (kind == Kind::withdraw || kind == Kind::refuse) {
        const Diagnosis cause = diagnose(transfer.error);
        message.header.detail = transfer.status;
        message.payload = Stage::holding(
            cause.is_peer_error ? cause.text : fmt::format("rank {} failed: {}", wire_.rank(), cause.text));
    }
    wire_.send(std::move(message));
}

void Exchange::open_send(Transfer& send) {
    const Rank peer = send.key.peer;
    const bool nearby = peer == wire_.rank() || stager_.shares_window(peer);
    send.eager = send.size <= (nearby ? SharedWindow::small_size : network_eager_limit);
    send.answer_due = send.confirmed || !send.eager;
    if (peer != wire_.rank()) {
        std::size_t& unconfirmed = unconfirmed_[peer];
        unconfirmed += send.size + message_overhead;
        send.answer_due |= unconfirmed > unconfirmed_limit;
        if (send.answer_due)
            unconfirmed = 0;
    }
    if (!send.eager)
        tell(send, Kind::offer);
}

std::optional<Stage> Exchange::next_stage(Transfer& send) {
    const std::size_t size = send.eager ? send.size : std::min(chunk_size(send.place), send.size - send.started);
    if (size > tiny_size && stager_.shares_window(send.key.peer)) {
        std::optional<Stage> slot = stager_.window().take(size, !send.eager);
        // Large slots go only to receivers that are ready, so one will soon be free. Small ones may not.
        if (slot || (!send.eager && stager_.window().has_large_slots()))
            return slot;
    }
    // From this rank's host memory to its device: straight into memory that the device has pinned.
    if (send.key.peer == wire_.rank() && !send.place.context)
        return stage_for_receive({send.key.peer, Role::receive, send.key.tag, send.key.sequence}, size);
    return stager_.stage_for(send.place, size);
}

void Exchange::publish(Transfer& send, Stage stage) {
    stager_.reflect(send.place, send.announced, stage);
    Header header = header_of(send, Kind::chunk);
    header.eager = send.eager;
    header.confirm = send.eager && send.answer_due;
    header.detail = stage.slot;
    header.size = stage.bytes.size();
    if (stage.slot >= 0)
        SharedWindow::hand_over(stage);
    std::weak_ptr<void> ticket = wire_.send({send.key.peer, header, std::move(stage)});
    if (!ticket.expired() && !(send.eager && send.key.peer == wire_.rank()))
        send.in_flight.push_back(std::move(ticket));
    send.announced += header.size;
    send.ended = send.announced == send.size;
    send.idle_scans = 0;
    moved_ = true;
}

bool Exchange::advance_send(const Request& request, bool ready) {
    Transfer& send = *request;
    std::erase_if(send.in_flight, [&](const auto& ticket) { return send.error || ticket.expired(); });

    const bool may_start = ready && !send.error && (send.eager || !send.answer_due);
    const bool has_more = send.started < send.size || (send.size == 0 && !send.ended);
    if (may_start && has_more && send.copies.size() + send.in_flight.size() < pipeline_depth(polled_)) {
        if (std::optional<Stage> stage = next_stage(send)) {
            send.started += stage->bytes.size();
            send.copies.push_back(stager_.pack(send.place, std::move(*stage)));
            moved_ = true;
        }
    }
    while (!send.copies.empty() && has_ended(request, send.copies.front().event, "a copy from a device")) {
        Stage stage = std::move(send.copies.front().stage);
        send.copies.erase(send.copies.begin());
        if (!send.error)
            publish(send, std::move(stage));
    }
    if (send.error && !std::exchange(send.ended, true))
        tell(send, Kind::withdraw);
    return send.copies.empty() && (send.error || (send.ended && send.in_flight.empty() && !send.answer_due));
}

bool Exchange::agrees_with_sender(const Request& request) {
    const Transfer& receive = *request;
    if (!receive.heard || receive.error || !receive.opened)
        return false;
    if (receive.heard->stamp != receive.stamp && receive.key.peer != wire_.rank()) {
        if (!disputed_)
            disputed_ = request;
        return false;
    }
    if (receive.heard->total != receive.size)
        fail(request,
             std::make_exception_ptr(Error(fmt::format(
                 "rank {} sends {} bytes where rank {} expects {}{}. Both must pass the same sizes.", receive.key.peer,
                 receive.heard->total, wire_.rank(), receive.size, in_call(calls_.latest())))),
             CL_INVALID_VALUE);
    return !receive.error;
}

bool Exchange::advance_receive(const Request& request, bool ready) {
    Transfer& receive = *request;
    const bool agreed = agrees_with_sender(request);
    if (agreed && (ready || receive.ended) && std::exchange(receive.answer_due, false))
        tell(receive, Kind::accept);
    if (agreed && ready) {
        for (Stage& stage : std::exchange(receive.arrived, {})) {
            const Copy& copy = receive.copies.emplace_back(stager_.unpack(receive.place, std::move(stage)));
            stager_.reflect(receive.place, receive.started, copy.stage);
            receive.started += copy.stage.bytes.size();
            moved_ = true;
        }
    }
    while (!receive.copies.empty() && has_ended(request, receive.copies.front().event, "a copy to a device"))
        receive.copies.erase(receive.copies.begin());

    if (receive.error) {
        receive.arrived.clear();
        if (receive.heard && (receive.answer_due || !receive.ended) && !std::exchange(receive.refused, true))
            tell(receive, Kind::refuse);
    }
    return receive.copies.empty() && (receive.error || (agreed && receive.ended && receive.started == receive.size));
}

} // namespace clfleet::transport
