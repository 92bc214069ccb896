// How a channel ends: together and in good order, or after a failure that exactly one rank reports.

#include "transport/engine.hpp"

#include "trace/trace.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <bit>
#include <cstdio>
#include <cstdlib>

namespace clfleet::transport {
namespace {

using namespace std::chrono_literals;

/// After a failure, how long the ranks wait for one that is busy elsewhere or dead.
constexpr auto grace = 2s;
/// When all ranks fail alike, one that tells the others is enough. So a rank first listens this long for each bit of
/// its number.
constexpr auto turn_to_tell = 20ms;

/// MPI has failed while a channel closed. The others are still in that one, and will come to the end of no other.
bool closing_failed = false;

} // namespace

Engine::~Engine() {
    Lock lock = session::lock();
    if (std::uncaught_exceptions() > exceptions_at_start_)
        (void)abandon(lock, thrown_ ? diagnose(thrown_) : Diagnosis{"an exception ended its part in the job"});
    close(lock);
    stopping_ = true;
    lock.unlock();
    wake_.notify_one();
    if (thread_.joinable())
        thread_.join();
}

void Engine::close_all() {
    Lock lock = session::lock();
    while (!open_engines().empty())
        open_engines().back()->close(lock);
}

void Engine::catch_uncaught_errors() {
    static const std::terminate_handler previous = std::set_terminate([] {
        if (const std::exception_ptr error = std::current_exception()) {
            const Diagnosis cause = diagnose(error);
            report_uncaught(cause);
            // Ours say all there is to say; others keep their backtrace or core dump.
            if (cause.is_ours) {
                std::fflush(nullptr);
                std::_Exit(EXIT_FAILURE);
            }
        }
        previous();
    });
}

void Engine::report_uncaught(const Diagnosis& cause) {
    Lock lock = session::try_lock();
    const bool has_peers = lock && !open_engines().empty();
    const Rank rank = has_peers ? open_engines().front()->rank_ : 0;
    const bool is_echo = lock && cause.is_peer_error && session::is_reported_elsewhere();
    bool reports = !has_peers && cause.is_ours && !is_echo;
    for (Diagnosis told = cause; has_peers && !open_engines().empty();) {
        reports |= open_engines().back()->abandon(lock, told);
        // The rank that reports on one channel must not lose that right on the next.
        told.is_peer_error |= !reports;
    }
    const std::string self = fmt::format("rank {}", rank);
    const bool is_clear =
        cause.is_peer_error || (cause.is_ours && (rank == 0 || cause.text.find(self) != std::string::npos));
    if (reports)
        fmt::print(stderr, "clfleet: {}{}\n", is_clear ? "" : self + " failed: ", cause.text);
    // Waits for the rank that reports, since the launcher kills it when the first one exits.
    if (lock) {
        if (reports)
            session::note_report();
        lock.unlock();
        session::finish();
    }
}

void Engine::close(Lock& lock) {
    trace::flush();
    if (!closed_)
        flush(lock, last_epoch);
    if (closed_)
        return;
    if (breakdown_ && !heard_claim_) {
        const Diagnosis cause = diagnose(breakdown_);
        const bool unnoticed = thrown_ != breakdown_;
        if (give_up(lock, Blame::unnoticed_error, cause) && unnoticed) {
            fmt::print(stderr, "clfleet: {}\n", cause.text);
            session::fail_job();
        }
        return;
    }
    watch_.await_the_others();
    const std::optional<Wire::Ballot> outcome = leave(lock, claim_of(Blame::none));
    if (outcome && (*outcome)[0] == claim_of(Blame::none) && (*outcome)[1] != ~(*outcome)[2]) {
        fmt::print(stderr,
                   "clfleet: the ranks have made different calls; rank 0 ended after {}, the last{}. Every rank "
                   "must make the same calls in the same order.\n",
                   calls_.latest().stamp.count, in_call(calls_.latest()));
        session::fail_job();
    }
}

bool Engine::abandon(Lock& lock, const Diagnosis& cause) {
    if (!closed_)
        reports_ = give_up(lock, cause.is_peer_error ? Blame::peer_error : Blame::own_error, cause);
    return reports_;
}

void Engine::hear_abandon(const Message& message) {
    const auto claim = static_cast<std::int64_t>(message.header.total);
    heard_claim_ = std::min(claim, heard_claim_.value_or(claim));
    session::note_failure();
    watch_.hear_failure(message.peer, std::make_exception_ptr(PeerError(std::string(message.payload.text()))));
}

bool Engine::has_heard(Blame blame) const {
    return heard_claim_ && *heard_claim_ / size_ <= static_cast<std::int64_t>(blame);
}

bool Engine::give_up(Lock& lock, Blame blame, const Diagnosis& cause) {
    trace::flush(); // the launcher may soon kill this rank
    session::note_failure();
    poll(lock);
    const auto turn = Watch::Clock::now() + turn_to_tell * std::bit_width(static_cast<unsigned>(rank_));
    // Pending transfers must not go on meanwhile: their memory may be gone.
    wait_until(lock, [&] { return exchange_.pending() > 0 || has_heard(blame) || Watch::Clock::now() >= turn; });
    // A rank that has heard of an equally good cause adds nothing, and need not write to everyone again.
    if (has_heard(blame))
        blame = Blame::none;
    const std::int64_t claim = claim_of(blame);
    const std::string text = cause.is_peer_error ? cause.text : fmt::format("rank {} failed: {}", rank_, cause.text);
    try {
        const Stage payload = Stage::holding(text);
        for (Rank peer = 0; peer < size_ && blame != Blame::none; ++peer)
            if (peer != rank_)
                wire_->send({peer, {.kind = Kind::abandon, .total = static_cast<std::uint64_t>(claim)}, payload});
    } catch (const Error&) {
        // With MPI broken, the launcher ends the others when this rank exits.
    }

    const std::exception_ptr error = std::make_exception_ptr(PeerError(text));
    break_down(error);
    for (const auto& [key, request] : exchange_.live())
        exchange_.cancel(request, error);
    flush(lock, last_epoch);

    const std::optional<Wire::Ballot> outcome = leave(lock, claim);
    const std::int64_t best = outcome ? (*outcome)[0] : std::min(claim, heard_claim_.value_or(claim));
    return blame != Blame::none && best == claim;
}

std::optional<Wire::Ballot> Engine::leave(Lock& lock, std::int64_t claim) {
    const auto hash = static_cast<std::int64_t>(calls_.latest().stamp.hash);
    std::optional<Wire::Ballot> outcome;
    std::optional<Watch::Clock::time_point> deadline;
    wait_until(lock, [&] {
        if (!deadline && (heard_claim_ || closing_failed || claim != claim_of(Blame::none)))
            deadline = Watch::Clock::now() + grace;
        try {
            outcome = wire_->leave({claim, hash, ~hash});
        } catch (const Error& error) {
            // With no failure before it, nobody else has a cause to report.
            if (!deadline)
                fmt::print(stderr, "clfleet: {}\n", error.what());
            closing_failed = true;
            return true;
        }
        return outcome || (deadline && Watch::Clock::now() > *deadline);
    });
    closed_ = true;
    std::erase(open_engines(), this);
    if (!outcome)
        strand(std::move(wire_));
    return outcome;
}

void Engine::strand(std::unique_ptr<Wire> wire) {
    static auto* const stranded = new std::vector<std::unique_ptr<Wire>>;
    stranded->push_back(std::move(wire));
    session::note_failure();
}

} // namespace clfleet::transport
