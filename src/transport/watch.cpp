#include "transport/watch.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

namespace clfleet::transport {
namespace {

using namespace std::chrono_literals;

constexpr auto scan_period = 200ms;
constexpr auto scan_period_after_failure = 5ms;
constexpr auto time_after_failure = 1s;
constexpr auto answer_time = 2s;
/// In a large job nearly all ranks wait for one that waits itself. Only the lowest say so.
constexpr Rank ranks_that_name_waiters = 8;

bool waits_for_peer(const Transfer& transfer) {
    return transfer.blockers == 0 && transfer.place.endpoint.after.empty() && transfer.copies.empty();
}

bool lacks_partner(const Transfer& transfer) {
    return transfer.key.role == Role::send ? transfer.answer_due : !transfer.heard;
}

} // namespace

void Watch::scan() {
    const Clock::time_point now = Clock::now();
    if (exchange_.disputed() && !exchange_.disputed()->error)
        settle_dispute(now);
    if (failure_ && now > failure_deadline_)
        std::rethrow_exception(failure_);
    if (now < next_scan_)
        return;
    next_scan_ = now + (failure_ ? scan_period_after_failure : scan_period);
    if (finished_at_)
        return watch_the_next_rank(now);
    Request longest;
    for (const auto& [key, request] : exchange_.live()) {
        if (key.peer == wire_.rank() || !request->posted || request->done || ++request->idle_scans < 2)
            continue;
        inquire(key.peer);
        if (waits_for_peer(*request) && (!longest || request->idle_scans > longest->idle_scans))
            longest = request;
    }
    longest_ = longest;
    if (longest)
        notify(longest->key.peer, (longest->idle_scans - 1) * scan_period, in_call(calls_.latest()));
    else
        notice_factor_ = 1;
}

// While any rank is missing, some rank that has finished has a missing one next to it.
void Watch::watch_the_next_rank(Clock::time_point now) {
    const Rank next = (wire_.rank() + 1) % wire_.size();
    if (failure_ || now - *finished_at_ < 2 * scan_period)
        return;
    if (const Peer& peer = peers_[next]; peer.epoch != last_epoch || is_silent(peer))
        notify(next, now - *finished_at_, " at its end");
    inquire(next);
}

bool Watch::is_silent(const Peer& peer) const {
    return peer.asked && Clock::now() - *peer.asked > patience_ / 2.0;
}

void Watch::notify(Rank awaited, Clock::duration waited, std::string_view when) {
    const std::chrono::seconds due = patience_ * notice_factor_;
    if (failure_ || patience_ == 0s || waited < due)
        return;
    notice_factor_ *= 4;
    const Peer& peer = peers_[awaited];
    std::string doing = fmt::format("is at work{}", in_call(peer.call));
    if (is_silent(peer))
        doing = "does not answer: it is busy elsewhere, stopped or cut off";
    else if (peer.waits_for >= 0)
        doing = fmt::format("waits for rank {}{}", peer.waits_for, in_call(peer.call));
    if (!is_silent(peer) && peer.waits_for >= 0 && wire_.rank() >= ranks_that_name_waiters)
        return;
    fmt::print(stderr, "clfleet: rank {} has waited {} s{} for rank {}, which {}\n", wire_.rank(), due.count(), when,
               awaited, doing);
}

void Watch::settle_dispute(Clock::time_point now) {
    const Transfer& receive = *exchange_.disputed();
    if (!dispute_deadline_) {
        dispute_deadline_ = now + answer_time;
        send_report(receive.key.peer, Kind::inquiry);
    }
    // An answer that shows the first difference makes a better message, and ends this sooner.
    if (now > *dispute_deadline_ && receive.heard)
        throw Error(fmt::format(
            "rank {0}{1} (collective call {2}) got data from a different call of rank {3} (its "
            "call {4}{5}). Every rank must make the same calls in the same order.",
            wire_.rank(), in_call(calls_.latest()), receive.stamp.count, receive.key.peer, receive.heard->stamp.count,
            peers_[receive.key.peer].call.stamp == receive.heard->stamp ? "," + in_call(peers_[receive.key.peer].call)
                                                                        : ""));
}

void Watch::inquire(Rank peer) {
    if (std::optional<Clock::time_point>& asked = peers_[peer].asked; !asked) {
        asked = Clock::now();
        send_report(peer, Kind::inquiry);
    }
}

void Watch::send_report(Rank peer, Kind kind) {
    const Request longest = longest_.lock();
    const Report report{exchange_.epoch(), longest && !longest->done ? longest->key.peer : -1, blocked_,
                        calls_.excerpt()};
    std::string bytes(reinterpret_cast<const char*>(&report), sizeof report);
    for (const auto& [key, request] : exchange_.live()) {
        if (key.peer != peer || !request->posted || request->epoch == report.epoch)
            continue;
        const Key mirrored{wire_.rank(), key.role == Role::send ? Role::receive : Role::send, key.tag, key.sequence};
        bytes.append(reinterpret_cast<const char*>(&mirrored), sizeof mirrored);
    }
    wire_.send({peer, {kind}, Stage::holding(bytes)});
}

void Watch::deliver(const Message& message) {
    const std::span<const std::byte> bytes = message.payload.bytes;
    Report report;
    std::memcpy(&report, bytes.data(), sizeof report);
    Peer& peer = peers_[message.peer];
    peer.epoch = std::max(peer.epoch, report.epoch);
    peer.waits_for = static_cast<Rank>(report.waits_for);
    const bool needs_us = report.is_blocked && (peer.waits_for == wire_.rank() || report.epoch == last_epoch);
    if (!peer.blocked_at || peer.call.stamp != report.calls.back().stamp)
        peer.blocked_since = Clock::now();
    peer.blocked_at = needs_us ? std::optional(Clock::now()) : std::nullopt;
    peer.call = report.calls.back();
    peer.pending.clear();
    for (std::size_t offset = sizeof report; offset < bytes.size(); offset += sizeof(Key)) {
        Key key;
        std::memcpy(&key, bytes.data() + offset, sizeof key);
        peer.pending.insert(key);
    }
    if (message.header.kind == Kind::inquiry)
        send_report(message.peer, Kind::answer);
    else
        peer.asked.reset();

    if (const std::optional<std::string> problem = calls_.contradiction(wire_.rank(), message.peer, report.calls))
        throw Error(*problem);
    check_partners(message.peer);
}

std::optional<Rank> Watch::rank_held_up() const {
    if (exchange_.pending() > 0 || wire_.is_sending() || failure_)
        return {};
    // One that is not ahead of us may just be waiting for data that is still on its way.
    for (const auto& [rank, peer] : peers_)
        if (peer.blocked_at && *peer.blocked_at - peer.blocked_since > answer_time &&
            (peer.epoch == last_epoch || peer.call.stamp.count > calls_.latest().stamp.count))
            return rank;
    return {};
}

void Watch::hear_failure(Rank peer, const std::exception_ptr& cause) {
    if (!failure_) {
        failure_ = cause;
        next_scan_ = Clock::now();
        failure_deadline_ = next_scan_ + time_after_failure;
    }
    peers_[peer].epoch = last_epoch;
    peers_[peer].pending.clear();
    check_partners(peer);
}

void Watch::check_partners(Rank peer) {
    for (const auto& [key, request] : exchange_.live())
        if (key.peer == peer)
            check_partner(request);
}

// A report follows all that its sender has sent, so a partner that is neither in it nor heard of was never posted.
void Watch::check_partner(const Request& request) {
    const Transfer& transfer = *request;
    const auto known = peers_.find(transfer.key.peer);
    if (known == peers_.end() || !transfer.posted || !lacks_partner(transfer))
        return;
    if (const Peer& peer = known->second; peer.epoch <= transfer.epoch || peer.pending.contains(transfer.key))
        return;
    const PeerError finished(fmt::format("rank {} has finished while rank {} waits for it{}. Every rank must make the "
                                         "same calls; see whether the first one failed or returned early.",
                                         transfer.key.peer, wire_.rank(), in_call(calls_.latest())));
    exchange_.fail(request, failure_ ? failure_ : std::make_exception_ptr(finished));
}

} // namespace clfleet::transport
